#include "file_jobs/evaluate_job.h"

#include <utility>
#include "core/text/spelling.h"
#include "io/image/write.h"
#include "io/points/landmark_pairs.h"
#include "jobs/evaluate.h"

namespace voxflow {
namespace {

EvaluateInputs read_evaluate_inputs(const EvaluateJob& job, const Warn& warn) {
  EvaluateInputs inputs{.chain = read_named_chain(job.transforms, warn), .options = job.options};
  const auto& [fixed, moving] = job.images;
  if (!fixed.empty()) inputs.fixed_grid = read_grid(fixed, job.fixed_reading, warn);
  if (!job.points.fixed.empty()) {
    const auto moving_grid = moving.empty() ? std::nullopt : std::optional(read_grid(moving, job.moving_reading, warn));
    const PointList first =
        read_point_list(job.points.fixed, {job.coordinates, inputs.fixed_grid, setting("fixed")}, warn);
    const PointList second =
        read_point_list(job.points.moving, {job.coordinates, moving_grid, setting("moving")}, warn);
    inputs.points = {pair_landmarks(first, second, warn), job.points.fixed};
  }
  if (!job.labels.fixed.empty())
    inputs.labels = {read_labels(job.labels.fixed, job.fixed_reading, warn),
                     read_labels(job.labels.moving, job.moving_reading, warn)};
  const bool has_own_grid = !inputs.chain.empty() && std::holds_alternative<Field>(inputs.chain[0]);
  if (!fixed.empty() && !moving.empty()) {
    inputs.images = {Named<Volume>{read_volume(fixed, job.fixed_reading, warn), fixed},
                     {read_volume(moving, job.moving_reading, warn), moving}};
  } else if (!inputs.points && (!moving.empty() || (!fixed.empty() && has_own_grid))) {
    throw UsageError("the similarity needs both " + setting("fixed") + " and " + setting("moving"));
  }
  if (!job.mask.empty()) inputs.mask = read_mask(job.mask, job.fixed_reading, warn);
  if (!job.inverse.empty()) inputs.inverse = read_named_chain({job.inverse}, warn);
  return inputs;
}

}  // namespace

std::string run_evaluate(const EvaluateJob& job, const Warn& warn) {
  FileList inputs = job.transforms;
  inputs.insert(inputs.end(), {job.inverse, job.mask, job.device.tuning_file});
  for (const FilePair& pair : {job.images, job.points, job.labels})
    inputs.insert(inputs.end(), {pair.fixed, pair.moving});
  Outputs outputs = measure_outputs({}, job.output, inputs);
  Evaluation found;
  const Warn warn_once = [&](const std::string& warning) {
    // The fixed image is opened twice.
    if (std::ranges::count(found.warnings, warning) == 0) warn(found.warnings.emplace_back(warning));
  };
  Device device(job.device);
  found.figures = evaluate(device, read_evaluate_inputs(job, warn_once), warn_once);
  std::string text = format_evaluation(found, table_format_for(job.output, job.format));
  if (!job.output.empty()) write_text(outputs, job.output, std::exchange(text, {}));
  outputs.commit();
  return text;
}

}  // namespace voxflow
