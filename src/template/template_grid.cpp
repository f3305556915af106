#include "template/template_grid.h"

#include "core/geometry/same_grid.h"
#include "core/numerics/percentile.h"

namespace voxflow {
namespace {

Mat3 rounded_entries(Mat3 matrix) {
  for (Vec3& row : matrix.rows) {
    for (double& entry : row.values) entry = std::round(entry) + 0.0;
  }
  return matrix;
}

/// The subjects' mean axes and median spacing in the template's space, in the order and sense of the seed's axes.
Grid mean_axes(const std::vector<Subject>& subjects, const std::vector<Affine>& alignments) {
  const auto axes_of = [&](std::size_t at) {
    return transpose(polar_factor(alignments[at].linear)) * subjects[at].survey.grid.direction;
  };
  const std::size_t seed = most_typical(subjects);
  Mat3 sum = 0 * Mat3{};
  std::array<std::vector<double>, 3> spacings;
  std::array<std::vector<double>, 3> sizes;
  for (std::size_t at = 0; at < subjects.size(); ++at) {
    Grid own = subjects[at].survey.grid;
    own.direction = inverse(axes_of(seed)) * axes_of(at);
    own = canonical(own);
    sum = sum + own.direction;
    for (int axis = 0; axis < 3; ++axis) {
      spacings[axis].push_back(own.spacing[axis]);
      sizes[axis].push_back(own.size[axis]);
    }
  }
  Grid grid{.direction = axes_of(seed) * polar_factor(sum)};
  for (int axis = 0; axis < 3; ++axis) {
    grid.spacing[axis] = percentile_of(spacings[axis], 50);
    grid.size[axis] = static_cast<int>(percentile_of(sizes[axis], 50));
  }
  // Upright scans should not give a template that is oblique by a hair.
  constexpr double most_degrees = 5;
  const Mat3& of_seed = subjects[seed].survey.grid.direction;
  const Mat3 upright = rounded_entries(of_seed);
  if (upright == of_seed && degrees_of_turn(grid.direction * transpose(upright)) < most_degrees)
    grid.direction = upright;
  return grid;
}

/// Of the centres of a subject's six faces, in the template's voxels. Its corners would widen a turned box.
std::array<Vec3, 2> bounds_of(const Grid& subject, const Affine& to_template) {
  const Vec3 middle = 0.5 * Vec3(subject.size[0] - 1, subject.size[1] - 1, subject.size[2] - 1);
  const Affine map = to_template * subject.index_to_world();
  Vec3 reach;
  for (int axis = 0; axis < 3; ++axis) {
    for (int own = 0; own < 3; ++own)
      reach[axis] = std::max(reach[axis], std::abs(map.linear[axis][own]) * middle[own]);
  }
  return {map(middle) - reach, map(middle) + reach};
}

}  // namespace

Grid template_grid(const std::vector<Subject>& subjects, const std::vector<Affine>& alignments) {
  const Grid& first = subjects[0].survey.grid;
  if (std::ranges::all_of(subjects, [&](const Subject& other) { return same_voxels(other.survey.grid, first); }))
    return first;
  Grid grid = mean_axes(subjects, alignments);
  std::array<std::vector<double>, 3> lows;
  std::array<std::vector<double>, 3> highs;
  for (std::size_t at = 0; at < subjects.size(); ++at) {
    const auto [low, high] = bounds_of(subjects[at].survey.grid, grid.world_to_index() * inverse(alignments[at]));
    for (int axis = 0; axis < 3; ++axis) {
      lows[axis].push_back(low[axis]);
      highs[axis].push_back(high[axis]);
    }
  }
  Vec3 first_voxel;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = percentile_of(lows[axis], 25);
    const double high = percentile_of(highs[axis], 75);
    if (grid.size[axis] > 1) grid.size[axis] = static_cast<int>(std::lround(high - low)) + 1;
    first_voxel[axis] = (low + high - (grid.size[axis] - 1)) / 2;
  }
  grid.origin = grid.index_to_world()(first_voxel);
  return grid;
}

double round_spacing(const Grid& grid, int later_rounds) {
  // Fewer would save little time.
  constexpr double fewest_voxels = 1 << 20;
  const double widest = std::cbrt(static_cast<double>(grid.voxels()) / fewest_voxels);
  return grid.finest_spacing() * std::max(std::min(std::exp2(later_rounds / 2.0), widest), 1.0);
}

Volume binned(const Volume& volume, double spacing) {
  const Size3& size = volume.grid.size;
  Grid grid = volume.grid;
  Size3 sides;
  for (int axis = 0; axis < 3; ++axis) {
    sides[axis] = std::clamp(static_cast<int>(std::lround(spacing / grid.spacing[axis])), 1, (size[axis] + 7) / 8);
    grid.size[axis] /= sides[axis];
    grid.spacing[axis] *= sides[axis];
  }
  grid.origin = volume.grid.index_to_world()(0.5 * Vec3(sides[0] - 1, sides[1] - 1, sides[2] - 1));
  Volume means(grid);
  const std::span<float> sums = means.writable();
  const auto share = static_cast<float>(1.0 / static_cast<double>(voxel_count(sides)));
  for (int z = 0; z < grid.size[2] * sides[2]; ++z) {
    for (int y = 0; y < grid.size[1] * sides[1]; ++y) {
      const auto row = volume.voxels().subspan((std::size_t{1} * z * size[1] + y) * size[0]);
      const auto bins = sums.subspan((std::size_t{1} * (z / sides[2]) * grid.size[1] + y / sides[1]) * grid.size[0]);
      for (int x = 0; x < grid.size[0] * sides[0]; ++x) bins[x / sides[0]] += share * row[x];
    }
  }
  return means;
}

}  // namespace voxflow
