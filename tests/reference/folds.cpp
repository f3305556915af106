#include "reference/folds.h"

#include <cmath>

namespace voxflow::reference {
namespace {

/// `per_step` holds the change of u for one step along each index axis.
double jacobian_of(const std::array<Vec3, 3>& per_step, const Mat3& edges) {
  Mat3 matrix = Mat3::from_columns(per_step[0], per_step[1], per_step[2]) * inverse(edges);
  for (int axis = 0; axis < 3; ++axis) matrix[axis][axis] += 1;
  return determinant(matrix);
}

}  // namespace

Image central_jacobian(const Image& field, const Mat3& edges) {
  return tabulate(field.size, 1, [&](const Voxel& voxel, int) {
    std::array<Vec3, 3> per_step;
    for (int axis = 0; axis < 3; ++axis) {
      for (int c = 0; c < 3; ++c) per_step[axis][c] = central_difference(field, voxel, c, axis);
    }
    return jacobian_of(per_step, edges);
  });
}

Image least_jacobian(const Image& field, const Mat3& edges) {
  return tabulate(field.size, 1, [&](const Voxel& voxel, int) {
    double least = INFINITY;
    for_each_voxel({2, 2, 2}, [&](const Voxel& is_backward) {
      std::array<Vec3, 3> per_step;
      for (int axis = 0; axis < 3; ++axis) {
        const Voxel from = shifted(voxel, axis, -is_backward[axis]);
        if (field.size[axis] > 1 && (from[axis] < 0 || from[axis] + 1 == field.size[axis])) return;
        per_step[axis] = field.vector(shifted(from, axis, 1)) - field.vector(from);
      }
      const double jacobian = jacobian_of(per_step, edges);
      if (jacobian < least || std::isnan(jacobian)) least = jacobian;
    });
    return least;
  });
}

std::size_t count_folds(const Image& field, const Mat3& edges) {
  return std::ranges::count_if(least_jacobian(field, edges).values, [](double least) { return !(least > 0); });
}

Image erode(const Image& image) {
  return tabulate(image.size, 1, [&](const Voxel& voxel, int) {
    double least = image.at(voxel);
    for (int axis = 0; axis < 3; ++axis) {
      least = std::min({least, image.at(shifted(voxel, axis, -1)), image.at(shifted(voxel, axis, 1))});
    }
    return least;
  });
}

Image unfold(const Image& field, const Vec3& spacing, const Image& determinants, double least) {
  const Image worst = erode(determinants);
  return tabulate(field.size, 3, [&](const Voxel& voxel, int component) {
    double sum = 0;
    double weights = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (field.size[axis] == 1) continue;
      for (const int side : {-1, 1}) {
        sum += field.at(shifted(voxel, axis, side), component) / (spacing[axis] * spacing[axis]);
        weights += 1 / (spacing[axis] * spacing[axis]);
      }
    }
    const double own = field.at(voxel, component);
    const double share = 0.8 * std::clamp(2 * (least - worst.at(voxel)) / least, 0.0, 1.0);
    return weights > 0 ? std::lerp(own, sum / weights, share) : own;
  });
}

}  // namespace voxflow::reference
