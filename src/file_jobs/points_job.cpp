#include "file_jobs/points_job.h"

#include "core/landmarks.h"
#include "core/text/spelling.h"
#include "io/transform/chain_file.h"
#include "jobs/transforms.h"

namespace voxflow {

PointsOutcome move_point_file(const PointsJob& job, const Warn& warn) {
  std::vector<std::filesystem::path> inputs = job.transforms;
  inputs.insert(inputs.end(), {job.input, job.fixed, job.moving});
  Outputs outputs({job.output}, inputs);

  const auto grid_on = [&](bool is_fixed) {
    const std::filesystem::path& image = is_fixed ? job.fixed : job.moving;
    const ReadOptions& reading = is_fixed ? job.fixed_reading : job.moving_reading;
    return image.empty() ? std::nullopt : std::optional(read_grid(image, reading, warn));
  };
  const auto setting_of = [](bool is_fixed) { return setting(is_fixed ? "fixed" : "moving"); };
  PointList list =
      read_point_list(job.input, {job.coordinates, grid_on(job.from_fixed), setting_of(job.from_fixed)}, warn);
  const PointWriting writing{job.output_coordinates, grid_on(!job.from_fixed), setting_of(!job.from_fixed), job.format};

  list.points = move_points(read_chain(job.transforms, warn), {list.points, job.input}, job.from_fixed, warn);
  const Coordinates written = write_point_list(outputs, job.output, list, writing, warn);
  outputs.commit();
  return {static_cast<std::size_t>(std::ranges::count_if(list.points, is_placed)), written};
}

}  // namespace voxflow
