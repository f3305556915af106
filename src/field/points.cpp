#include "field/points.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/geometry/closest_affine.h"
#include "core/parallel.h"
#include "field/pointwise/spline_map.h"

namespace voxflow {
namespace {

/// x ↦ x + u(x) for one field. Beyond the grid it is extrapolated with the Jacobian `beyond`.
class FieldTransform {
 public:
  explicit FieldTransform(const Field& field, const Mat3& beyond = {})
      : field_(field),
        to_index_(field.grid.world_to_index()),
        extrapolation_((beyond - Mat3{}) * field.grid.index_to_world().linear) {}

  Vec3 operator()(const Vec3& point) const {
    return field_.ends_at_border && !covers(point) ? point : linearised(point).value;
  }

  bool covers(const Vec3& point) const {
    const Vec3 index = to_index_(point);
    for (int axis = 0; axis < 3; ++axis) {
      if (index[axis] < -0.5 || index[axis] > field_.grid.size[axis] - 0.5) return false;
    }
    return true;
  }

  /// A point that maps to `target`, near `start` if there is one.
  std::optional<Vec3> preimage(const Vec3& target, const Vec3& start) const {
    const std::optional<Vec3> found = newton(target, start);
    return found ? found : newton(target, best_voxel(target));
  }

  bool folds_at(const Vec3& point) const { return determinant(linearised(point).jacobian) <= 0; }

 private:
  Linearised linearised(const Vec3& point) const {
    const Size3& size = field_.grid.size;
    const Vec3 index = to_index_(point);
    Size3 below{};
    Vec3 fraction;
    Vec3 is_inside;
    Vec3 excess;
    for (int axis = 0; axis < 3; ++axis) {
      const double inside = index[axis] > 0 ? std::min(index[axis], size[axis] - 1.0) : 0;
      below[axis] = std::min(static_cast<int>(inside), std::max(size[axis] - 2, 0));
      fraction[axis] = inside - below[axis];
      excess[axis] = index[axis] - inside;
      is_inside[axis] = excess[axis] == 0 ? 1 : 0;
    }
    Linearised result{point + extrapolation_ * excess,
                      Mat3{} - extrapolation_ * Mat3::diagonal(is_inside - Vec3(1, 1, 1)) * to_index_.linear};
    for (int corner = 0; corner < 8; ++corner) {
      std::size_t voxel = 0;
      Vec3 weight;
      Vec3 slope;
      for (const int axis : {2, 1, 0}) {
        const int step = corner >> axis & 1;
        voxel = voxel * size[axis] + std::min(below[axis] + step, size[axis] - 1);
        weight[axis] = step == 1 ? fraction[axis] : 1 - fraction[axis];
        slope[axis] = step == 1 ? is_inside[axis] : -is_inside[axis];
      }
      const Vec3 u = field_.at(voxel);
      const Vec3 gradient =
          transpose(to_index_.linear) *
          Vec3(slope[0] * weight[1] * weight[2], weight[0] * slope[1] * weight[2], weight[0] * weight[1] * slope[2]);
      result.value = result.value + weight[0] * weight[1] * weight[2] * u;
      for (int row = 0; row < 3; ++row) result.jacobian[row] = result.jacobian[row] + u[row] * gradient;
    }
    return result;
  }

  std::optional<Vec3> newton(const Vec3& target, const Vec3& start) const {
    return newton_preimage([this](const Vec3& point) { return linearised(point); }, target, start,
                           field_.grid.finest_spacing());
  }

  /// The voxel that lands nearest to `target`.
  Vec3 best_voxel(const Vec3& target) const {
    const Size3& size = field_.grid.size;
    const Affine to_world = field_.grid.index_to_world();
    Vec3 best;
    double least = INFINITY;
    std::size_t voxel = 0;
    for (int z = 0; z < size[2]; ++z) {
      for (int y = 0; y < size[1]; ++y) {
        for (int x = 0; x < size[0]; ++x) {
          const Vec3 point = to_world(Vec3(x, y, z));
          const Vec3 residual = point + field_.at(voxel++) - target;
          if (dot(residual, residual) < least) std::tie(least, best) = std::pair(dot(residual, residual), point);
        }
      }
    }
    return best;
  }

  const Field& field_;
  Affine to_index_;
  Mat3 extrapolation_;  ///< The displacement gradient outside the grid, in millimetres for each voxel.
};

/// The indices of the points to warn of.
struct PointWarnings {
  std::set<std::size_t> beyond;
  std::set<std::size_t> undeformed;
  std::set<std::size_t> folded;

  std::set<std::size_t>& beyond_grid_of(const Field& field) { return field.ends_at_border ? undeformed : beyond; }

  void report(std::size_t count, const Warn& warn) const {
    const auto report_on = [&](const std::set<std::size_t>& points, std::string_view cause) {
      if (!points.empty())
        warn(fmt::format("{} of {} points, first point {}, {}", points.size(), count, *points.begin() + 1, cause));
    };
    report_on(beyond, "lie beyond a field's grid and move as its border does; check their coordinates and their image");
    report_on(undeformed,
              "lie beyond a B-spline or a warp for ANTs, which does not deform there; check their coordinates and "
              "their image");
    report_on(folded, "lie where a field folds, so that other answers are as right");
  }
};

void pass_forwards(const Field& field, std::vector<Vec3>& points, PointWarnings& warnings) {
  const FieldTransform map(field);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_placed(points[i])) continue;
    if (!map.covers(points[i])) warnings.beyond_grid_of(field).insert(i);
    points[i] = map(points[i]);
    if (!std::isfinite(norm(points[i]))) throw DataError(fmt::format("the field has no value at point {}", i + 1));
  }
}

void pass_backwards(const Field& field, std::vector<Vec3>& points, PointWarnings& warnings) {
  const FieldTransform map(field);
  const Affine fitted = closest_affine(field);
  const Affine rough = std::abs(determinant(fitted.linear)) > 1e-9 ? fitted : Affine{};
  // Under a large rotation, a constant border maps outside points onto inside ones. Affine extrapolation does not.
  const FieldTransform continued(field, rough.linear);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_placed(points[i])) continue;
    const Vec3 start = inverse(rough)(points[i]);
    const std::optional<Vec3> source = map.preimage(points[i], continued.preimage(points[i], start).value_or(start));
    if (!source) {
      throw DataError(
          fmt::format("no point of the fixed image was found that moves to point {}; the field folds or "
                      "has no values there",
                      i + 1));
    }
    if (!field.ends_at_border || map.covers(*source) || map.covers(points[i])) points[i] = *source;
    if (!map.covers(*source)) {
      warnings.beyond_grid_of(field).insert(i);
    } else if (map.folds_at(*source) != (determinant(rough.linear) < 0)) {
      warnings.folded.insert(i);
    }
  }
}

void pass_spline(Spline spline, bool goes_back, std::vector<Vec3>& points, PointWarnings& warnings) {
  spline.is_inverted = spline.is_inverted != goes_back;
  const SplineMap map(spline);
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!is_placed(points[i])) continue;
    const Vec3 moved = map(points[i]);
    const Vec3 source = spline.is_inverted ? moved : points[i];
    if (!map.covers(source)) {
      warnings.undeformed.insert(i);
    } else if (spline.is_inverted && map.folds_at(source)) {
      warnings.folded.insert(i);
    }
    points[i] = moved;
  }
}

}  // namespace

std::vector<Vec3> points_to_moving(const Chain& chain, std::vector<Vec3> points, const Warn& warn) {
  PointWarnings warnings;
  for (const Transform& transform : chain) {
    if (const auto* field = std::get_if<Field>(&transform)) {
      pass_forwards(*field, points, warnings);
    } else if (const auto* spline = std::get_if<Spline>(&transform)) {
      pass_spline(*spline, false, points, warnings);
    } else {
      std::ranges::transform(points, points.begin(), std::get<Affine>(transform));
    }
  }
  warnings.report(points.size(), warn);
  return points;
}

std::vector<Vec3> points_to_fixed(const Chain& chain, std::vector<Vec3> points, const Warn& warn) {
  PointWarnings warnings;
  for (std::size_t step = chain.size(); step-- > 0;) {
    if (const auto* field = std::get_if<Field>(&chain[step])) {
      pass_backwards(*field, points, warnings);
    } else if (const auto* spline = std::get_if<Spline>(&chain[step])) {
      pass_spline(*spline, true, points, warnings);
    } else {
      const auto& map = std::get<Affine>(chain[step]);
      if (std::abs(determinant(map.linear)) < 1e-15) throw DataError("a linear transform is flat, and has no inverse");
      std::ranges::transform(points, points.begin(), inverse(map));
    }
  }
  warnings.report(points.size(), warn);
  return points;
}

Field sample_chain(const Chain& chain, const Grid& grid) {
  Field field(grid);
  const std::array components{field.writable(0), field.writable(1), field.writable(2)};
  const Affine to_world = grid.index_to_world();
  parallel_for(std::size_t{1} * grid.size[1] * grid.size[2], [&](std::size_t row) {
    const std::size_t y = row % grid.size[1];
    const std::size_t z = row / grid.size[1];
    std::vector<Vec3> points(grid.size[0]);
    for (int x = 0; x < grid.size[0]; ++x) points[x] = to_world(Vec3(x, y, z));
    const std::vector<Vec3> moved = points_to_moving(chain, points, [](const std::string&) {});
    for (std::size_t x = 0; x < points.size(); ++x) {
      for (int axis = 0; axis < 3; ++axis)
        components[axis][row * points.size() + x] = static_cast<float>(moved[x][axis] - points[x][axis]);
    }
  });
  return field;
}

}  // namespace voxflow
