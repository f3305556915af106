#include "file_jobs/pair_job.h"

#include <fmt/core.h>

#include <future>
#include <mutex>

#include "core/parallel.h"
#include "device/bandwidth.h"
#include "field/apply.h"
#include "field/compose.h"
#include "field/invert.h"
#include "file_jobs/job_plan.h"
#include "file_jobs/measure_inputs.h"
#include "io/image/write.h"
#include "io/transform/transform_file.h"
#include "io/transform/vector_space.h"
#include "report/html_report.h"
#include "report/preview.h"
#include "solver/pyramid/levels.h"
#include "solver/self_test/warm_up.h"

namespace voxflow {
namespace {

using Path = std::filesystem::path;

constexpr const char* ants_warp_name = "1Warp.nii.gz";

bool wants_pictures(const PairJob& job) { return !job.report.empty() || !job.preview.empty(); }

Outputs checked_outputs(const PairJob& job) {
  std::vector<Path> outputs{job.field, job.inverse, job.warped, job.warped_labels, job.jacobian, job.confidence};
  std::erase(outputs, Path());
  for (const Path& image : outputs)
    check_image_name(image, image == job.field || image == job.inverse ? Content::vectors : Content::scalars);
  if (!job.affine.empty() && !is_transform_name(job.affine))
    throw DataError(job.affine, "a transform's name must end in .mat, .tfm or .txt");
  require_ending(job.preview, "a preview", {".png"});
  require_ending(job.report, "a report", {".html", ".htm"});
  const AntsFiles ants = ants_files(job);
  outputs.insert(outputs.end(),
                 {job.affine, ants.affine, ants.warp, ants.inverse_warp, job.json, job.report, job.preview});
  std::vector<Path> inputs{job.fixed, job.moving, job.fixed_mask,        job.moving_mask,
                           job.start, job.config, job.device.tuning_file};
  inputs.insert(inputs.end(), job.contours.begin(), job.contours.end());
  for (const ChannelFiles& channel : job.further_channels) inputs.insert(inputs.end(), {channel.fixed, channel.moving});
  for (const auto& [name, file] : job.guidance.given()) inputs.push_back(file);
  std::erase(outputs, Path());
  return {outputs, inputs};
}

NamedValues describe_files(const PairJob& job) {
  NamedValues files;
  const AntsFiles ants = ants_files(job);
  for (const auto& [name, path] : {std::pair{"fixed", job.fixed},
                                   {"moving", job.moving},
                                   {"fixed_mask", job.fixed_mask},
                                   {"moving_mask", job.moving_mask},
                                   {"init", job.start},
                                   {"field", job.field},
                                   {"inverse", job.inverse},
                                   {"affine", job.affine},
                                   {"ants_affine", ants.affine},
                                   {"ants_warp", ants.warp},
                                   {"ants_inverse_warp", ants.inverse_warp},
                                   {"warped", job.warped},
                                   {"warped_labels", job.warped_labels},
                                   {"jacobian", job.jacobian},
                                   {"confidence", job.confidence},
                                   {"report", job.report},
                                   {"preview", job.preview}}) {
    if (!path.empty()) files.emplace_back(name, path.string());
  }
  for (const auto& [name, file] : job.guidance.given()) files.emplace_back(name, file.string());
  int number = 1;
  for (const ChannelFiles& channel : job.further_channels) {
    ++number;
    files.insert(files.end(), {{fmt::format("fixed_{}", number), channel.fixed.string()},
                               {fmt::format("moving_{}", number), channel.moving.string()},
                               {fmt::format("weight_{}", number), channel.weight}});
  }
  return files;
}

}  // namespace

void check_field_fits(const Path& path, const Grid& grid, const LargeVolumeOptions& large) {
  check_image_fits(path, {.grid = large.field_spacing ? coarsened(grid, *large.field_spacing) : grid,
                          .channels = 3,
                          .quantity = Quantity::vector_lps});
}

void check_outputs_fit(const PairJob& job, const Grid& fixed, const ImageLayout& moving) {
  check_field_fits(job.field, fixed, job.large);
  check_field_fits(ants_files(job).warp, fixed, job.large);
  check_field_fits(job.inverse, moving.grid, job.large);
  check_image_fits(job.jacobian, {fixed});
  check_image_fits(job.confidence, {fixed});
  check_image_fits(job.warped, {.grid = fixed,
                                .type = moving.channels > 1 ? moving.type : PixelType::float32,
                                .channels = moving.channels,
                                .quantity = Quantity::scalars});
}

AntsFiles ants_files(const PairJob& job) {
  const std::string& prefix = job.ants_prefix;
  if (prefix.empty()) return {};
  const Path affine = prefix + "0GenericAffine.mat";
  if (job.settings.affine_only) return {affine};
  return {affine, prefix + ants_warp_name, prefix + "1InverseWarp.nii.gz"};
}

Wanted wanted_by(const PairJob& job) {
  return {.warped = !job.warped.empty(),
          .jacobian = !job.jacobian.empty() || wants_pictures(job),
          .inverse = !job.inverse.empty(),
          .energies = job.log_energy || !job.report.empty(),
          .confidence = !job.confidence.empty(),
          .fill = job.fill};
}

PairRun::PairRun(PairJob job, Observer observer)
    : job_(std::move(job)), observer_(std::move(observer)), outputs_(checked_outputs(job_)) {}

void PairRun::read() {
  std::mutex mutex;
  inputs_ = read_pair(job_, [&](const std::string& warning) {
    const std::scoped_lock lock(mutex);
    report_.warnings.push_back(warning);
    if (observer_.warn) observer_.warn(warning);
  });
  if (!job_.contours[0].empty()) {
    // What is only drawn says nothing against the registration, so its warnings stay out of the verdict.
    const ReadOptions reading{.spacing = job_.fixed_reading.spacing};
    const Named<LabelMap> fixed = read_labels(job_.contours[0], reading, observer_.warn);
    outline(fixed, read_labels(job_.contours[1], reading, observer_.warn));
  } else if (const std::shared_ptr<const LabelMaps>& guides = pair().guidance.labels) {
    outline((*guides)[0], (*guides)[1]);
  }
  outputs_.release_inputs();
  check_outputs_fit(job_, pair().fixed.grid, inputs_.all_channels.value_or(pair().moving));
  read_seconds_ = since_start_.seconds();
}

void PairRun::outline(const LabelMap& fixed, const LabelMap& moving) {
  if (wants_pictures(job_)) outlined_ = {image_of_ids(fixed), image_of_ids(moving)};
}

void PairRun::carry(Image labels) {
  check_image_fits(job_.warped_labels, {pair().fixed.grid, labels.type});
  labels_ = std::move(labels);
}

void PairRun::solve(Device& device) {
  Wanted wanted = wanted_by(job_);
  if (inputs_.all_channels) wanted.warped = false;
  auto [result, report] = register_and_report(device, pair(), inputs_.names, job_.settings, wanted, observer_);
  warped_ = result.warped;
  if (inputs_.all_channels) {
    warped_ = apply_chain(device, {result.field}, *inputs_.all_channels, result.field.grid, {.fill = job_.fill}).image;
  }
  if (labels_)
    warped_labels_ = apply_chain(device, {result.field}, *labels_, result.field.grid, {Interpolation::Label}).image;
  report.warnings.insert(report.warnings.begin(), report_.warnings.begin(), report_.warnings.end());
  result_ = std::move(result);
  report_ = std::move(report);
  if (job_.large.field_spacing) {
    const auto coarser = [&](const Field& field) {
      const Grid grid = coarsened(field.grid, *job_.large.field_spacing);
      return coarsened_field(device, field, grid, result_.options.allow_folds);
    };
    coarse_field_ = coarser(result_.field);
    // The pictures show the full field.
    if (!wants_pictures(job_)) result_.field = {};
    if (result_.inverse) result_.inverse = coarser(*result_.inverse);
  }
  if (!ants_files(job_).warp.empty()) {
    ants_warp_ = field();
    append_affine(*ants_warp_, inverse(result_.summary.alignment));
    ants_inverse_warp_ = invert_field(device, *ants_warp_, ants_warp_->grid, Affine{}).field;
  }
  if (job_.device.profile) report_.copy_bytes_per_second = measure_copy_bandwidth(device);
}

void PairRun::write_pictures() {
  if (!result_.jacobian) return;
  const std::vector<SliceStack> stacks = cut_slices({.fixed = pair().fixed,
                                                     .moving = pair().moving,
                                                     .field = result_.field,
                                                     .jacobian = *result_.jacobian,
                                                     .alignment = result_.summary.alignment,
                                                     .confidence = result_.confidence,
                                                     .labels = outlined_});
  const auto write_page = [&] {
    if (!job_.report.empty()) write_text(outputs_, job_.report, to_html(report_, stacks, job_.command));
  };
  const auto write_preview = [&] {
    if (!job_.preview.empty()) write_text(outputs_, job_.preview, to_png(draw_preview(report_, stacks)));
  };
  side_by_side({write_page, write_preview});
}

void PairRun::write_outputs() {
  const Affine& alignment = result_.summary.alignment;
  const AntsFiles ants = ants_files(job_);
  if (std::error_code unknown; observer_.warn && !ants.affine.empty() && ants.warp.empty() &&
                               exists(Path(job_.ants_prefix + ants_warp_name), unknown))
    observer_.warn(job_.ants_prefix + ants_warp_name + " is from an earlier run, and does not go with the new affine");
  std::vector<std::function<void()>> tasks;
  const auto add_if = [&](bool is_wanted, const std::function<void()>& task) {
    if (is_wanted) tasks.push_back(task);
  };
  add_if(wants_pictures(job_), [&] { write_pictures(); });
  add_if(!job_.field.empty(), [&] { write_aligned_field(outputs_, job_.field, field(), alignment); });
  add_if(result_.inverse.has_value(),
         [&] { write_aligned_field(outputs_, job_.inverse, result_.inverse.value(), inverse(alignment)); });
  add_if(ants_warp_.has_value(), [&] { write_warp(outputs_, ants.warp, ants_warp_.value()); });
  add_if(ants_inverse_warp_.has_value(), [&] { write_warp(outputs_, ants.inverse_warp, ants_inverse_warp_.value()); });
  add_if(warped_.has_value(), [&] { write_image(outputs_, job_.warped, warped_.value()); });
  add_if(warped_labels_.has_value(), [&] { write_image(outputs_, job_.warped_labels, warped_labels_.value()); });
  add_if(!job_.jacobian.empty(), [&] { write_image(outputs_, job_.jacobian, result_.jacobian.value()); });
  add_if(result_.confidence.has_value(), [&] { write_image(outputs_, job_.confidence, result_.confidence.value()); });
  side_by_side(tasks);
  for (const Path& affine : {job_.affine, ants.affine}) {
    if (!affine.empty()) write_transform(outputs_, affine, alignment);
  }
}

RunReport PairRun::write(double start_seconds) {
  const Stopwatch writing;
  report_.files = describe_files(job_);
  report_.summary.seconds.start = start_seconds;
  report_.summary.seconds.read = read_seconds_;
  write_outputs();
  if (!job_.log_energy) report_.summary.energies.clear();
  report_.summary.seconds.write = writing.seconds();
  report_.summary.seconds.total = since_start_.seconds();
  if (!job_.json.empty()) write_text(outputs_, job_.json, to_json(report_));
  outputs_.commit();
  return report_;
}

RunReport run_pair(const PairJob& job, const Observer& observer) {
  const Stopwatch since_start;
  const Options options = job.settings.options();
  PairRun run(job, observer);
  if (job.large.max_host_memory) {
    Device device(job.device);
    plan_job(device, job, {});
  }
  double start_seconds = 0;
  std::atomic<bool> has_failed = false;
  auto starting = std::async(std::launch::async, [&] {
    auto device = std::make_unique<Device>(job.device);
    // A first build takes seconds, which nobody should wait for to hear of a mistyped name.
    if (!has_failed) self_test(*device, test_scope(options, wanted_by(job)));
    if (!has_failed) warm_up(*device, options, wanted_by(job));
    start_seconds = since_start.seconds();
    return device;
  });
  try {
    run.read();
  } catch (...) {
    has_failed = true;
    throw;
  }
  std::unique_ptr<Device> device = starting.get();
  run.solve(*device);
  // Closing a GPU takes about as long as writing a field.
  const auto closing = std::async(std::launch::async | std::launch::deferred, [&] { device.reset(); });
  RunReport report = run.write(start_seconds);
  closing.wait();
  return report;
}

}  // namespace voxflow
