#include "reference/tvl1.h"

#include <cmath>

namespace voxflow::reference {
namespace {

Image gradient(const Image& field, const Vec3& spacing) {
  return tabulate(field.size, 9, [&](const Voxel& voxel, int entry) {
    const int axis = entry / 3;
    return (field.at(shifted(voxel, axis, 1), entry % 3) - field.at(voxel, entry % 3)) / spacing[axis];
  });
}

/// Minus the transpose of gradient(): each difference hands its entry back to the two voxels that it came from.
Image divergence(const Image& dual, const Vec3& spacing) {
  Image result(dual.size, 3);
  for_each_voxel(dual.size, [&](const Voxel& voxel) {
    for (int entry = 0; entry < 9; ++entry) {
      const int axis = entry / 3;
      if (voxel[axis] + 1 == dual.size[axis]) continue;
      result(voxel, entry % 3) += dual.at(voxel, entry) / spacing[axis];
      result(shifted(voxel, axis, 1), entry % 3) -= dual.at(voxel, entry) / spacing[axis];
    }
  });
  return result;
}

double length_at(const Image& image, const Voxel& voxel) {
  double squares = 0;
  for (int component = 0; component < image.components; ++component) squares += std::pow(image.at(voxel, component), 2);
  return std::sqrt(squares);
}

double residual_at(const Image& data_term, const Voxel& voxel, const Vec3& y) {
  return data_term.at(voxel, 3) + dot(data_term.vector(voxel), y);
}

double huber(double size, double corner) { return size >= corner ? size - corner / 2 : size * size / (2 * corner); }

}  // namespace

double TvL1::dual_step(const Size3& size) const {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 1) sum += 1 / (spacing[axis] * spacing[axis]);
  }
  // A lone voxel has no differences for a step to act on.
  return sum > 0 ? 1 / (4 * tau * sum) : 0;
}

Image TvL1::flow(const Image& dual, const Image& data_term, const Image& previous) const {
  const Image pull = divergence(dual, spacing);
  const double reach = tau * lambda;
  return tabulate(dual.size, 3, [&](const Voxel& voxel, int component) {
    const Vec3 y = previous.vector(voxel) + tau * pull.vector(voxel);
    const Vec3 g = data_term.vector(voxel);
    const double residual = residual_at(data_term, voxel, y);
    // The proximal step ends on one of the Huber function's two straight parts, or on the parabola between them.
    const double threshold = reach * dot(g, g) + huber_data;
    if (residual >= threshold) return y[component] - reach * g[component];
    if (residual <= -threshold) return y[component] + reach * g[component];
    return y[component] - reach * g[component] * residual / threshold;
  });
}

Image TvL1::rof(const Image& extrapolated, const Image& dual) const {
  const double sigma = dual_step(dual.size);
  const Image slope = gradient(extrapolated, spacing);
  const Image ascended = tabulate(dual.size, 9, [&](const Voxel& voxel, int entry) {
    return (dual.at(voxel, entry) + sigma * slope.at(voxel, entry)) / (1 + sigma * huber_tv);
  });
  return tabulate(dual.size, 9, [&](const Voxel& voxel, int entry) {
    return ascended.at(voxel, entry) / std::max(1.0, length_at(ascended, voxel));
  });
}

double TvL1::data_energy(const Image& primal, const Image& data_term) const {
  double sum = 0;
  for_each_voxel(primal.size, [&](const Voxel& voxel) {
    sum += lambda * huber(std::abs(residual_at(data_term, voxel, primal.vector(voxel))), huber_data);
  });
  return sum / static_cast<double>(voxel_count(primal.size));
}

double TvL1::smoothness_energy(const Image& primal) const {
  const Image slope = gradient(primal, spacing);
  double sum = 0;
  for_each_voxel(primal.size, [&](const Voxel& voxel) { sum += huber(length_at(slope, voxel), huber_tv); });
  return sum / static_cast<double>(voxel_count(primal.size));
}

}  // namespace voxflow::reference
