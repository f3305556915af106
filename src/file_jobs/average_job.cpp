#include "file_jobs/average_job.h"

#include "io/files/file_fault.h"
#include "io/image/formats.h"
#include "io/image/write.h"
#include "io/transform/chain_file.h"
#include "io/transform/transform_file.h"
#include "jobs/average.h"

namespace voxflow {
namespace {

/// From the headers alone, so that a misfit among many inputs is found at once. Reading an input repeats its warnings.
std::vector<Named<ImageLayout>> average_layouts(const AverageJob& job) {
  const Warn silent = [](const std::string&) {};
  std::vector<Named<ImageLayout>> layouts;
  for (const std::filesystem::path& input : job.inputs) {
    if (is_itk_transform_file(input))
      throw DataError(input, "is a transform file; make a field of it with 'voxflow compose --reference' first");
    layouts.push_back({naming_file(input, [&] { return ImageLayout(open_image(input, "", silent).header); }), input});
    if (job.reading.spacing) layouts.back().grid = read_grid(input, job.reading, silent);
  }
  return layouts;
}

}  // namespace

void run_average(const AverageJob& job, const Warn& warn) {
  FileList inputs = job.inputs;
  inputs.insert(inputs.end(), {job.reference, job.device.tuning_file});
  Outputs outputs = measure_outputs({job.output}, {}, inputs);
  AverageInputs given{average_layouts(job),
                      [&](std::size_t at) { return read_image(job.inputs[at], job.reading, warn); },
                      [&](std::size_t at) { return read_chain({job.inputs[at]}, warn); },
                      job.weights,
                      job.total,
                      job.votes,
                      job.type,
                      job.output};
  if (!job.reference.empty()) given.reference = read_grid(job.reference, job.reference_reading, warn);
  Device device(job.device);
  write_image(outputs, job.output, average_of(device, given, warn));
  outputs.commit();
}

}  // namespace voxflow
