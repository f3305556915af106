#include "reference/tgv.h"

#include <cmath>
#include <numbers>

namespace voxflow::reference {
namespace {

/// Calls `term(voxel, entry, weight, slope's voxel, slope's entry)` for each term of the symmetrised gradient.
template <typename Term>
void for_each_curvature_term(const Size3& size, const Vec3& spacing, Term term) {
  for_each_voxel(size, [&](const Voxel& voxel) {
    const auto has_next = [&](int axis) { return voxel[axis] + 1 < size[axis]; };
    for (int c = 0; c < 3; ++c) {
      for (int axis = 0; axis < 3; ++axis) {
        const auto difference = [&](int entry, double weight, const Voxel& from, int of_axis, int along) {
          term(voxel, entry, weight / spacing[along], shifted(from, along, 1), 3 * of_axis + c);
          term(voxel, entry, -weight / spacing[along], from, 3 * of_axis + c);
        };
        if (voxel[axis] > 0 && has_next(axis)) difference(6 * c + axis, 1, shifted(voxel, axis, -1), axis, axis);
        const int a = (axis + 1) % 3;
        const int b = (axis + 2) % 3;
        if (!has_next(a) || !has_next(b)) continue;
        difference(6 * c + 3 + axis, 1 / std::numbers::sqrt2, voxel, a, b);
        difference(6 * c + 3 + axis, 1 / std::numbers::sqrt2, voxel, b, a);
      }
    }
  });
}

}  // namespace

Image symmetrised_gradient(const Image& slope, const Vec3& spacing) {
  Image result(slope.size, 18);
  for_each_curvature_term(slope.size, spacing,
                          [&](const Voxel& voxel, int entry, double weight, const Voxel& source, int plane) {
                            result(voxel, entry) += weight * slope.at(source, plane);
                          });
  return result;
}

Image symmetrised_divergence(const Image& dual, const Vec3& spacing) {
  Image result(dual.size, 9);
  for_each_curvature_term(dual.size, spacing,
                          [&](const Voxel& voxel, int entry, double weight, const Voxel& source, int plane) {
                            result(source, plane) -= weight * dual.at(voxel, entry);
                          });
  return result;
}

Image projected(const Image& image, double radius) {
  Image result = image;
  for_each_voxel(image.size, [&](const Voxel& voxel) {
    double squares = 0;
    for (int entry = 0; entry < image.components; ++entry) squares += std::pow(image.at(voxel, entry), 2);
    for (int entry = 0; entry < image.components; ++entry)
      result(voxel, entry) /= std::max(1.0, std::sqrt(squares) / radius);
  });
  return result;
}

}  // namespace voxflow::reference
