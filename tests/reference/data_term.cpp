#include "reference/data_term.h"

#include <algorithm>
#include <cmath>

#include "reference/sampling.h"

namespace voxflow::reference {
namespace {

struct Window {
  Window(const Image& moments, const Voxel& voxel) : trust(moments.at(voxel)) {
    if (trust == 0) return;
    mean_f = moments.at(voxel, 1) / trust;
    mean_w = moments.at(voxel, 2) / trust;
    variance_f = moments.at(voxel, 3) / trust - mean_f * mean_f;
    variance_w = moments.at(voxel, 4) / trust - mean_w * mean_w;
    correlation = (moments.at(voxel, 5) / trust - mean_f * mean_w) / std::sqrt(variance_f * variance_w);
  }

  double trust;
  double mean_f = 0;
  double mean_w = 0;
  double variance_f = 0;
  double variance_w = 0;
  double correlation = 0;
};

}  // namespace

double weight_of_residual(double trust) { return std::clamp(2 * trust - 1, 0.0, 1.0); }

Image cell_moments(const Image& fixed, const Image& warped, const Size3& cell) {
  Size3 cells;
  for (int axis = 0; axis < 3; ++axis) cells[axis] = (fixed.size[axis] - 1) / cell[axis] + 1;
  Image moments(cells, 6);
  for_each_voxel(fixed.size, [&](const Voxel& voxel) {
    const double f = fixed.at(voxel);
    const double w = warped.at(voxel);
    const double weight = std::min(2 * warped.at(voxel, 1), 1.0) / static_cast<double>(voxel_count(cell));
    int moment = 0;
    for (const double product : {1.0, f, w, f * f, w * w, f * w}) {
      moments({voxel[0] / cell[0], voxel[1] / cell[1], voxel[2] / cell[2]}, moment++) += weight * product;
    }
  });
  return moments;
}

Image coefficients(const Image& moments, double eps, bool any_contrast, bool mutes_unlike) {
  return tabulate(moments.size, 3, [&](const Voxel& voxel, int which) {
    const Window window(moments, voxel);
    const double correlation = any_contrast   ? window.correlation
                               : mutes_unlike ? std::pow(std::max(window.correlation, 0.0), 2)
                                              : 1;
    const double a = correlation / std::sqrt(window.variance_f + eps * eps);
    const double b = std::abs(correlation) / std::sqrt(window.variance_w + eps * eps);
    return Vec3(a, b, b * window.mean_w - a * window.mean_f)[which];
  });
}

Image mixed_coefficients(const Image& moments, double eps) {
  const Image standardising = coefficients(moments, eps, false);
  return tabulate(moments.size, 3, [&](const Voxel& voxel, int which) {
    const double likeness = std::pow(std::max(Window(moments, voxel).correlation, 0.0), 8);
    const double gain = std::max(standardising.at(voxel, 0), standardising.at(voxel, 1));
    return std::lerp(which < 2 ? gain : 0, standardising.at(voxel, which), likeness);
  });
}

double similarity(const Image& moments, double eps, bool any_contrast) {
  const auto contrast = [&](double variance) { return std::sqrt(variance / (variance + eps * eps)); };
  double sum = 0;
  double weights = 0;
  for_each_voxel(moments.size, [&](const Voxel& voxel) {
    const Window window(moments, voxel);
    const double weight = window.trust * contrast(window.variance_f) * contrast(window.variance_w);
    sum += weight * (any_contrast ? std::abs(window.correlation) : window.correlation);
    weights += weight;
  });
  return weights > 0 ? sum / weights : 0;
}

Image cells_to_voxels(const Image& cells, const Size3& cell, const Size3& size) {
  return tabulate(size, cells.components, [&](const Voxel& voxel, int component) {
    Vec3 position;
    for (int axis = 0; axis < 3; ++axis) position[axis] = (voxel[axis] - (cell[axis] - 1) / 2.0) / cell[axis];
    return trilinear(cells, position, component);
  });
}

Image linearise(const Image& fixed, const Image& warped, const Image& base, const Vec3& per_spacing,
                const Image& coefficients) {
  return tabulate(fixed.size, 4, [&](const Voxel& voxel, int plane) {
    const auto [a, b, shift] = coefficients.vector(voxel).values;
    const double trust = weight_of_residual(warped.at(voxel, 1));
    Vec3 g;
    for (int axis = 0; axis < 3; ++axis) {
      g[axis] = trust * per_spacing[axis] *
                (a * central_difference(fixed, voxel, 0, axis) + b * central_difference(warped, voxel, 0, axis)) / 2;
    }
    if (plane < 3) return g[plane];
    return trust * (b * warped.at(voxel) - a * fixed.at(voxel) - shift) - dot(g, base.vector(voxel));
  });
}

}  // namespace voxflow::reference
