#include "file_jobs/guidance_files.h"

#include "file_jobs/measure_inputs.h"
#include "file_jobs/pair_job.h"
#include "io/points/landmark_pairs.h"

namespace voxflow {

std::vector<std::pair<std::string, std::filesystem::path>> GuidanceFiles::given() const {
  std::vector<std::pair<std::string, std::filesystem::path>> files{
      {"fixed_points", fixed_points},   {"moving_points", moving_points}, {"fixed_labels", fixed_labels},
      {"moving_labels", moving_labels}, {"rigid_mask", rigid_mask},       {"incompressible_mask", incompressible_mask}};
  std::erase_if(files, [](const auto& file) { return file.second.empty(); });
  return files;
}

LandmarkPairs read_landmarks(const PairJob& job, const std::filesystem::path& fixed,
                             const std::filesystem::path& moving, std::optional<Coordinates> coordinates,
                             const Warn& warn) {
  const PointList first =
      read_point_list(fixed, {coordinates, read_stored_grid(job.fixed, job.fixed_reading, {})}, warn);
  const PointList second =
      read_point_list(moving, {coordinates, read_stored_grid(job.moving, job.moving_reading, {})}, warn);
  return pair_landmarks(first, second, warn);
}

Guidance read_guidance(const PairJob& job, const Warn& warn) {
  const GuidanceFiles& files = job.guidance;
  const ReadOptions reading{.spacing = job.fixed_reading.spacing};
  Guidance guidance;
  if (!files.fixed_points.empty()) {
    guidance.landmarks = {read_landmarks(job, files.fixed_points, files.moving_points, files.coordinates, warn),
                          files.fixed_points.string() + " and " + files.moving_points.string()};
  }
  if (!files.fixed_labels.empty()) {
    guidance.labels = std::make_shared<const LabelMaps>(
        LabelMaps{read_labels(files.fixed_labels, reading, warn), read_labels(files.moving_labels, reading, warn)});
  }
  if (!files.rigid_mask.empty()) guidance.rigid_mask = {read_volume(files.rigid_mask, reading, warn), files.rigid_mask};
  if (!files.incompressible_mask.empty())
    guidance.incompressible_mask = {read_volume(files.incompressible_mask, reading, warn), files.incompressible_mask};
  return guidance;
}

GuidanceShape read_guidance_shape(const PairJob& job, const Warn& warn) {
  const GuidanceFiles& files = job.guidance;
  const auto grid_of = [&](const std::filesystem::path& file) {
    return read_grid(file, {.spacing = job.fixed_reading.spacing}, warn);
  };
  GuidanceShape shape{!files.fixed_points.empty()};
  if (!files.fixed_labels.empty()) shape.labels = {grid_of(files.fixed_labels), grid_of(files.moving_labels)};
  if (!files.rigid_mask.empty()) shape.rigid_mask = grid_of(files.rigid_mask);
  if (!files.incompressible_mask.empty()) shape.incompressible_mask = grid_of(files.incompressible_mask);
  return shape;
}

}  // namespace voxflow
