#include "field/pointwise/spline_map.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace voxflow {
namespace {

/// The nodes along one axis that bear on a point.
struct SplineSupport {
  int start = 0;
  int count = 1;
  std::array<double, 4> weights{1};
  std::array<double, 4> slopes{};
};

/// By de Boor's recursion. `place` counts cells from the start of the domain.
SplineSupport spline_support(double place, int cells, int order) {
  const double inside = place > 0 ? std::min<double>(place, cells) : 0;
  SplineSupport support{.start = std::min(static_cast<int>(inside), cells - 1), .count = order + 1};
  const double fraction = inside - support.start;
  for (int degree = 1; degree <= order; ++degree) {
    for (int node = degree; node >= 0; --node) {
      const double before = node > 0 ? support.weights[node - 1] : 0;
      const double own = support.weights[node];
      support.slopes[node] = inside == place ? before - own : 0;
      support.weights[node] = ((fraction + degree - node) * before + (node + 1 - fraction) * own) / degree;
    }
  }
  return support;
}

}  // namespace

SplineMap::SplineMap(const Spline& spline)
    : spline_(spline),
      coefficients_(spline.coefficients.components()),
      to_index_(spline.coefficients.grid.world_to_index()),
      bulk_inverse_(inverse(spline.bulk)),
      rank_(spline.coefficients.grid.size[2] == 1 ? 2 : 3) {
  for (int axis = 0; axis < rank_; ++axis) {
    first_[axis] = (spline.order - 1) / 2.0;
    last_[axis] = spline.coefficients.grid.size[axis] - 1 - first_[axis];
  }
}

Vec3 SplineMap::operator()(const Vec3& point) const {
  if (spline_.is_inverted) return preimage(point);
  return covers(point) ? continued(point).value : spline_.bulk(point);
}

bool SplineMap::covers(const Vec3& point) const {
  // A domain often ends at the outer voxels' centres, which rounding must not push out.
  constexpr double rounding = 1e-6;
  const Vec3 index = to_index_(point);
  for (int axis = 0; axis < rank_; ++axis) {
    if (!(index[axis] >= first_[axis] - rounding && index[axis] <= last_[axis] + rounding)) return false;
  }
  return true;
}

bool SplineMap::folds() const {
  constexpr int steps = 3;
  const Affine to_world = spline_.coefficients.grid.index_to_world();
  const Vec3 end = steps * (last_ - first_);
  for (int z = 0; z <= end[2]; ++z) {
    for (int y = 0; y <= end[1]; ++y) {
      for (int x = 0; x <= end[0]; ++x) {
        if (folds_at(to_world(first_ + (1.0 / steps) * Vec3(x, y, z)))) return true;
      }
    }
  }
  return false;
}

Linearised SplineMap::continued(const Vec3& point) const {
  const Size3& size = spline_.coefficients.grid.size;
  const Vec3 place = to_index_(point) - first_;
  std::array<SplineSupport, 3> supports{};
  for (int axis = 0; axis < rank_; ++axis)
    supports[axis] = spline_support(place[axis], size[axis] - spline_.order, spline_.order);
  const auto& [x, y, z] = supports;
  Linearised result{spline_.bulk(point), spline_.bulk.linear};
  for (int axis = 0; axis < rank_; ++axis) {
    Vec3 gradient;
    for (int k = 0; k < z.count; ++k) {
      for (int j = 0; j < y.count; ++j) {
        const float* const row =
            &coefficients_[axis][(static_cast<std::size_t>(z.start + k) * size[1] + y.start + j) * size[0] + x.start];
        double value = 0;
        double slope = 0;
        for (int i = 0; i < x.count; ++i) {
          value += x.weights[i] * row[i];
          slope += x.slopes[i] * row[i];
        }
        result.value[axis] += value * y.weights[j] * z.weights[k];
        gradient = gradient + Vec3(slope * y.weights[j] * z.weights[k], value * y.slopes[j] * z.weights[k],
                                   value * y.weights[j] * z.slopes[k]);
      }
    }
    for (int along = 0; along < 3; ++along)
      result.jacobian[axis] = result.jacobian[axis] + gradient[along] * to_index_.linear[along];
  }
  return result;
}

Vec3 SplineMap::preimage(const Vec3& target) const {
  const Grid& nodes = spline_.coefficients.grid;
  const Vec3 rough = bulk_inverse_(target);
  const auto map = [this](const Vec3& point) { return continued(point); };
  std::optional<Vec3> found = newton_preimage(map, target, rough, nodes.finest_spacing());
  // Newton's method can stick in a fold, so it starts again from the places around.
  for (const double cells : {0.5, 1.0, 2.0}) {
    for (int side = 0; side < 27 && !found; ++side) {
      const Size3 way{side % 3 - 1, side / 3 % 3 - 1, side / 9 - 1};
      const Vec3 start = rough + nodes.index_to_world().linear * (cells * Vec3(way[0], way[1], way[2]));
      found = newton_preimage(map, target, start, nodes.finest_spacing());
    }
  }
  if (!found) {
    throw DataError(fmt::format("a B-spline folds, and no point was found that it takes to ({:.1f}, {:.1f}, {:.1f})",
                                target[0], target[1], target[2]));
  }
  // Where the domain's edge tears a gap, the continued map fills it.
  return covers(*found) || covers(rough) ? *found : rough;
}

}  // namespace voxflow
