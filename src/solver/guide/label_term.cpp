#include "solver/guide/label_term.h"

#include <algorithm>
#include <cmath>

#include "ops/data_term/features.h"
#include "ops/guide/paint.h"
#include "ops/image/blur.h"
#include "solver/guide/label_regions.h"
#include "solver/guide/marks.h"
#include "solver/terms/feature_term.h"

namespace voxflow {
namespace {

constexpr double label_weight = 30;
/// Pooling flattens the planes, so coarse levels weigh them more.
constexpr double label_weight_per_octave = 1.5;
constexpr float huber_labels = 0.1F;

StoredImage painted_labels(const SolverJob& job, const LabelMap& map, const std::vector<float>& colours,
                           const Grid& grid) {
  // In voxels; a sharp edge would pull only the voxels beside it.
  constexpr double sigma = 0.7;
  const std::int32_t* const indices = map.indices.data();
  const float* const palette = colours.data();
  const Volume marks = job.device.is_rehearsing()
                           ? blank_image<Volume>(job.device, grid, 1)
                           : nearest_marks(map.grid, grid, [&](std::size_t at) { return palette[indices[at]]; });
  const auto compute = [&](const Box& box) {
    Planes smooth = job.device.lease(box.size, feature_planes, job.format);
    blur(job.device, paint(job.device, upload_part(job.device, marks, box), feature_planes, job.format),
         Vec3(sigma, sigma, sigma), smooth);
    return smooth;
  };
  const int halo = static_cast<int>(std::ceil(3 * sigma));
  return {StoredPlanes::computed(job, grid.size, feature_planes, job.format, compute, {halo, halo, halo})};
}

}  // namespace

Comparison label_comparison(const SolverJob& job, const LabelMaps& maps, std::span<const Level> levels) {
  const Level& level = finest_feature_level(levels);
  std::array<std::vector<float>, 2> colours;
  if (!job.device.is_rehearsing()) colours = label_colours(maps, feature_planes);
  return {planes_term(label_weight, label_weight_per_octave, huber_labels),
          painted_labels(job, maps[0], colours[0], level.fixed), painted_labels(job, maps[1], colours[1], level.moving),
          level.number};
}

}  // namespace voxflow
