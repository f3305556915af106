#include "field/measure/long_axis.h"

#include <fmt/format.h>

#include <numbers>

#include "ops/image/blur.h"

namespace voxflow {
namespace {

/// The voxels of some labels.
class Wall {
 public:
  Wall(const Named<LabelMap>& labels, const std::vector<std::int64_t>& ids)
      : labels_(labels), is_wall_(labels.ids.size()) {
    for (const std::int64_t id : ids) {
      if (labels.index_of(id) == 0) throw DataError(labels.name, fmt::format("has no label {} for the myocardium", id));
      is_wall_[labels.index_of(id)] = true;
    }
    for_each([&](const Vec3& index) {
      for (int axis = 0; axis < 3; ++axis) indices[axis].add(index[axis]);
    });
  }

  const Grid& grid() const { return labels_.grid; }
  Vec3 centroid() const { return grid().index_to_world()({indices[0].mean(), indices[1].mean(), indices[2].mean()}); }

  /// The root mean square of the distance from the centroid.
  double radius() const {
    const auto spread = [&](int axis) { return indices[axis].deviation() * grid().spacing[axis]; };
    return std::hypot(spread(0), spread(1), spread(2));
  }

  bool holds(const Vec3& point) const {
    const Vec3 index = grid().world_to_index()(point);
    std::size_t voxel = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const double nearest = std::round(index[axis]);
      if (!(nearest >= 0 && nearest < grid().size[axis])) return false;
      voxel = voxel * grid().size[axis] + static_cast<std::size_t>(nearest);
    }
    return is_wall_[labels_.indices[voxel]];
  }

  /// Visits each voxel's index.
  template <typename Visit>
  void for_each(Visit visit) const {
    auto label = labels_.indices.begin();
    for (int z = 0; z < grid().size[2]; ++z) {
      for (int y = 0; y < grid().size[1]; ++y) {
        for (int x = 0; x < grid().size[0]; ++x) {
          if (is_wall_[*label++]) visit(Vec3(x, y, z));
        }
      }
    }
  }

  std::array<Moments, 3> indices;

 private:
  const LabelMap& labels_;
  std::vector<bool> is_wall_;
};

/// The wall as a smooth density, on cells that are coarse enough to hide the steps of its voxels.
class WallDensity {
 public:
  explicit WallDensity(const Wall& wall) : cells_(wall.grid()) {
    constexpr double cells_in_radius = 10;
    Vec3 voxels_in_cell;
    double sigma = 0;
    for (int axis = 0; axis < 3; ++axis) {
      voxels_in_cell[axis] = std::max(std::floor(wall.radius() / cells_in_radius / cells_.spacing[axis]), 1.0);
      cells_.spacing[axis] *= voxels_in_cell[axis];
      sigma = std::max(sigma, 0.6 * cells_.spacing[axis]);
    }
    // The steps of the voxels would tilt the axis under less than the first. And a slice may state any thickness.
    sigma = std::min(std::max(sigma, 1.4 * std::ranges::min(cells_.spacing.values)), wall.radius() / 4);
    std::array<std::vector<double>, 3> weights;
    Vec3 first;
    for (int axis = 0; axis < 3; ++axis) {
      weights[axis] = gaussian_weights(sigma / cells_.spacing[axis], 100);
      const int margin = static_cast<int>(weights[axis].size() / 2) + 2;
      const Moments& along = wall.indices[axis];
      first[axis] = along.least() - margin * voxels_in_cell[axis] + (voxels_in_cell[axis] - 1) / 2;
      cells_.size[axis] = static_cast<int>((along.greatest() - along.least()) / voxels_in_cell[axis]) + 1 + 2 * margin;
    }
    cells_.origin = wall.grid().index_to_world()(first);
    strides_ = {1, cells_.size[0], std::ptrdiff_t{cells_.size[0]} * cells_.size[1]};
    values_.resize(cells_.voxels());
    wall.for_each([&](const Vec3& index) {
      std::ptrdiff_t cell = 0;
      for (int axis = 0; axis < 3; ++axis)
        cell += strides_[axis] * std::lround((index[axis] - first[axis]) / voxels_in_cell[axis]);
      ++values_[cell];
    });
    for (int axis = 0; axis < 3; ++axis) spread(weights[axis], strides_[axis]);
  }

  /// Visits each cell's place, and the gradient there.
  template <typename Visit>
  void for_each_gradient(Visit visit) const {
    const Affine to_world = cells_.index_to_world();
    const Mat3 per_millimetre = transpose(cells_.world_to_index().linear);
    for (int z = 1; z + 1 < cells_.size[2]; ++z) {
      for (int y = 1; y + 1 < cells_.size[1]; ++y) {
        for (int x = 1; x + 1 < cells_.size[0]; ++x) {
          const double* const here = &values_[x + y * strides_[1] + z * strides_[2]];
          const auto slope = [&](int axis) { return here[strides_[axis]] - here[-strides_[axis]]; };
          visit(to_world(Vec3(x, y, z)), per_millimetre * Vec3(slope(0), slope(1), slope(2)));
        }
      }
    }
  }

 private:
  /// The margins keep all of it within the cells.
  void spread(const std::vector<double>& weights, std::ptrdiff_t stride) {
    std::vector<double> sums(values_.size());
    for (std::ptrdiff_t cell = 0; cell < std::ssize(values_); ++cell) {
      for (std::ptrdiff_t tap = 0; values_[cell] > 0 && tap < std::ssize(weights); ++tap)
        sums[cell + (tap - std::ssize(weights) / 2) * stride] += weights[tap] * values_[cell];
    }
    values_ = std::move(sums);
  }

  Grid cells_;
  std::array<std::ptrdiff_t, 3> strides_{};
  std::vector<double> values_;
};

void add_outer_product(Mat3& sum, const Vec3& left, const Vec3& right) {
  for (int row = 0; row < 3; ++row) sum[row] = sum[row] + left[row] * right;
}

/// Of a positive semi-definite matrix: high powers of its inverse keep only that direction.
Vec3 least_eigenvector(const Mat3& matrix) {
  const auto with_unit_trace = [](const Mat3& m) { return 1 / (m[0][0] + m[1][1] + m[2][2]) * m; };
  Mat3 power = inverse(with_unit_trace(matrix) + 1e-6 * Mat3{});
  for (int squaring = 0; squaring < 30; ++squaring) power = with_unit_trace(power * power);
  const int greatest = std::ranges::max({0, 1, 2}, {}, [&](int axis) { return power[axis][axis]; });
  return 1 / norm(power[greatest]) * power[greatest];
}

/// The velocity ω × x + v that runs most nearly along the wall's surfaces, among those with |ω| = 1 (Pottmann and
/// Randrup, 1998). The wall's principal axes would not do, as a ventricle may be as wide as it is long.
LongAxis axis_of_revolution(const Wall& wall) {
  const Vec3 centroid = wall.centroid();
  Mat3 of_turn = 0 * Mat3{};
  Mat3 of_both = of_turn;
  Mat3 of_shift = of_turn;
  WallDensity(wall).for_each_gradient([&](const Vec3& place, const Vec3& normal) {
    const Vec3 moment = cross(place - centroid, normal);
    add_outer_product(of_turn, moment, moment);
    add_outer_product(of_both, normal, moment);
    add_outer_product(of_shift, normal, normal);
  });
  const Mat3 shift_against_turn = inverse(of_shift) * of_both;
  const Vec3 turn = least_eigenvector(of_turn - transpose(of_both) * shift_against_turn);
  return {centroid - cross(turn, shift_against_turn * turn), turn};
}

/// Whether it lies on all sides of the axis, and leaves a cavity along it.
bool surrounds(const Wall& wall, const LongAxis& axis) {
  constexpr int sector_count = 12;
  constexpr double least_of_mean_sector = 0.25;
  constexpr int steps = 100;
  constexpr int least_hollow_steps = 25;
  const Vec3& along = axis.direction;
  const Vec3 sideways = cross(along, std::abs(along[0]) < 0.5 ? Vec3(1, 0, 0) : Vec3(0, 1, 0));
  const Vec3 forwards = cross(along, sideways);
  const Affine to_world = wall.grid().index_to_world();
  std::array<double, sector_count> sectors{};
  Moments heights;
  wall.for_each([&](const Vec3& index) {
    const Vec3 offset = to_world(index) - axis.point;
    const double turns = std::atan2(dot(offset, forwards), dot(offset, sideways)) / (2 * std::numbers::pi);
    ++sectors[static_cast<int>((turns + 1) * sector_count) % sector_count];
    heights.add(dot(offset, along));
  });
  int hollow_steps = 0;
  for (int step = 0; step < steps; ++step) {
    const double height = std::lerp(heights.least(), heights.greatest(), (step + 0.5) / steps);
    if (!wall.holds(axis.point + height * along)) ++hollow_steps;
  }
  return hollow_steps >= least_hollow_steps &&
         std::ranges::min(sectors) * sector_count >= least_of_mean_sector * static_cast<double>(heights.count());
}

}  // namespace

LongAxis long_axis_of(const Named<LabelMap>& labels, const std::vector<std::int64_t>& wall_ids) {
  const Wall wall(labels, wall_ids);
  if (wall.radius() > 0) {
    const LongAxis axis = axis_of_revolution(wall);
    if (std::isfinite(norm(axis.point)) && surrounds(wall, axis)) return axis;
  }
  throw DataError(labels.name, fmt::format("label {} is no ring around a cavity, so it shows no long axis; name the "
                                           "whole wall of the left ventricle, without its blood",
                                           fmt::join(wall_ids, ",")));
}

}  // namespace voxflow
