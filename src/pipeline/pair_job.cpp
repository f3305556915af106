#include "pipeline/pair_job.h"

#include <fmt/core.h>

#include <future>
#include <mutex>

#include "core/stopwatch.h"
#include "device/bandwidth.h"
#include "io/write.h"
#include "pipeline/benchmark.h"
#include "solver/image_pyramid.h"
#include "solver/option_table.h"

namespace voxflow {
namespace {

using Path = std::filesystem::path;

std::vector<Path> named(std::vector<Path> paths) {
  std::erase(paths, Path());
  return paths;
}

Outputs checked_outputs(const PairJob& job) {
  for (const Path& image : named({job.field, job.warped, job.jacobian})) check_image_name(image);
  return {named({job.field, job.warped, job.jacobian, job.json}), named({job.fixed, job.moving, job.config})};
}

Pair read_pair(const PairJob& job, const Warn& warn) {
  auto moving = std::async(std::launch::async, [&] { return read_volume(job.moving, job.moving_reading, warn); });
  return {read_volume(job.fixed, job.fixed_reading, warn), moving.get()};
}

Registration register_naming_files(Device& device, const PairJob& job, const Pair& pair, const Wanted& wanted,
                                   const Observer& observer) {
  try {
    return register_pair(device, pair, job.options, wanted, observer);
  } catch (const UnusableVolume& error) {
    throw DataError(error.role == Role::Fixed ? job.fixed : job.moving, error.what());
  } catch (const NoOverlap& error) {
    throw DataError(fmt::format("{} and {}: {}", job.fixed.string(), job.moving.string(), error.what()));
  }
}

void write_images(Outputs& outputs, const PairJob& job, const Registration& result) {
  write_field(outputs, job.field, result.field);
  if (result.warped) write_volume(outputs, job.warped, *result.warped);
  if (result.jacobian) write_volume(outputs, job.jacobian, *result.jacobian);
}

NamedValues describe_files(const PairJob& job) {
  NamedValues files;
  for (const auto& [name, path] : {std::pair{"fixed", job.fixed},
                                   {"moving", job.moving},
                                   {"field", job.field},
                                   {"warped", job.warped},
                                   {"jacobian", job.jacobian}}) {
    if (!path.empty()) files.emplace_back(name, path.string());
  }
  return files;
}

}  // namespace

RunReport run_pair(const PairJob& job, const Observer& observer) {
  const Stopwatch since_start;
  Outputs outputs = checked_outputs(job);
  RunReport report;
  std::mutex warning_mutex;
  const Warn warn = [&](const std::string& warning) {
    const std::scoped_lock lock(warning_mutex);
    report.warnings.push_back(warning);
    if (observer.warn) observer.warn(warning);
  };

  const Wanted wanted{
      .warped = !job.warped.empty(), .jacobian = !job.jacobian.empty(), .energies = job.log_energy, .fill = job.fill};
  double start_seconds = 0;
  std::atomic<bool> has_failed = false;
  auto starting = std::async(std::launch::async, [&] {
    auto device = std::make_unique<Device>(job.device);
    // A first build takes seconds, which nobody should wait for to hear of a mistyped name.
    if (!has_failed) warm_up(*device, job.options, wanted);
    start_seconds = since_start.seconds();
    return device;
  });
  Pair pair;
  try {
    pair = read_pair(job, warn);
  } catch (...) {
    has_failed = true;
    throw;
  }
  const double read_seconds = since_start.seconds();
  const std::unique_ptr<Device> device = starting.get();

  const Registration result = register_naming_files(*device, job, pair, wanted, {warn, observer.progress});
  report.profile = device->take_profile();
  if (job.device.profile) report.copy_bytes_per_second = measure_copy_bandwidth(*device);

  const Stopwatch writing;
  write_images(outputs, job, result);
  report.files = describe_files(job);
  report.device = describe_device(*device);
  report.options = option_values(job.options);
  report.summary = result.summary;
  report.summary.seconds.start = start_seconds;
  report.summary.seconds.read = read_seconds;
  report.summary.seconds.write = writing.seconds();
  report.summary.seconds.total = since_start.seconds();
  if (!job.json.empty()) write_text(outputs, job.json, to_json(report));
  outputs.commit();
  return report;
}

}  // namespace voxflow
