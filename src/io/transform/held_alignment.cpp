#include "io/transform/held_alignment.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/geometry/closest_affine.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

/// The remark gives the deformation at the first and the last voxel, not the alignment itself. So it stays true where
/// another program takes the alignment out of the field and keeps the header.
constexpr std::string_view remark_start = "voxflow-align-1 ";

/// A corner voxel of a field.
struct FieldCorner {
  Vec3 point;
  Vec3 moved;
};

/// The first is the first voxel, and the last the last.
std::vector<FieldCorner> corners_of(const Field& field) {
  const Size3& size = field.grid.size;
  std::vector<FieldCorner> corners;
  for (const int z : {0, size[2] - 1}) {
    for (const int y : {0, size[1] - 1}) {
      for (const int x : {0, size[0] - 1}) {
        const std::size_t voxel = (static_cast<std::size_t>(z) * size[1] + y) * size[0] + x;
        const Vec3 point = field.grid.index_to_world()(Vec3(x, y, z));
        const auto& [u, v, w] = field.components();
        corners.push_back({point, point + Vec3(u[voxel], v[voxel], w[voxel])});
      }
    }
  }
  return corners;
}

double mean_miss(const std::vector<FieldCorner>& corners, const Affine& map) {
  double sum = 0;
  for (const FieldCorner& corner : corners) sum += norm(corner.moved - map(corner.point));
  return sum / static_cast<double>(corners.size());
}

/// Where the remark's alignment takes two corners; none if it is another remark.
std::vector<FieldCorner> recorded_corners(const std::vector<FieldCorner>& corners, std::string_view remark) {
  if (!remark.starts_with(remark_start)) return {};
  const std::vector<double> numbers =
      to_numbers(remark.substr(remark_start.size()), " ").value_or(std::vector<double>());
  if (numbers.size() != 6) return {};
  return {{corners.front().point, corners.front().moved - Vec3(numbers[0], numbers[1], numbers[2])},
          {corners.back().point, corners.back().moved - Vec3(numbers[3], numbers[4], numbers[5])}};
}

}  // namespace

std::string alignment_remark(const Field& field, const Affine& alignment) {
  const std::vector<FieldCorner> corners = corners_of(field);
  const auto deformation = [&](const FieldCorner& corner) { return (corner.moved - alignment(corner.point)).values; };
  // Three digits keep it within the 79 characters of NIfTI's description.
  return fmt::format("{}{:.3g} {:.3g}", remark_start, fmt::join(deformation(corners.front()), " "),
                     fmt::join(deformation(corners.back()), " "));
}

bool holds_alignment(const Field& field, std::string_view remark, const Affine& map) {
  std::vector<FieldCorner> corners = corners_of(field);
  const double voxel = field.grid.finest_spacing();
  if (const std::vector<FieldCorner> recorded = recorded_corners(corners, remark); !recorded.empty()) {
    const double motion = mean_miss(recorded, {});
    return motion > 0.05 * voxel && mean_miss(recorded, map) < 0.2 * motion;
  }
  // A warp of ANTs stands still at its borders, even where its inside follows the affine.
  if (mean_miss(corners, {}) < 0.1 * voxel) return false;
  const Affine affine_part = closest_affine(field);
  const double bend = mean_miss(corners, affine_part);
  for (FieldCorner& corner : corners) corner.moved = affine_part(corner.point);
  // The deformation has an affine part of its own, which may be a few times as large as its bend.
  const double motion = mean_miss(corners, {});
  return motion > 0.25 * voxel && mean_miss(corners, map) < std::clamp(3 * bend, 0.25 * motion, 0.8 * motion);
}

}  // namespace voxflow
