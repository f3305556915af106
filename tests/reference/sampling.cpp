#include "reference/sampling.h"

#include <cmath>

namespace voxflow::reference {
namespace {

double hat(double distance) { return 1 - distance; }

/// The weight of a sample at this distance in the cubic through the four nearest.
double lagrange(double distance) {
  const double d = std::abs(distance);
  if (d < 1) return (d + 1) * (d - 1) * (d - 2) / 2;
  return d < 2 ? -(d - 1) * (d - 2) * (d - 3) / 6 : 0;
}

/// Keys's cubic convolution kernel with a = −1/2.
double keys(double distance) {
  const double square = distance * distance;
  const double cube = square * distance;
  return distance <= 1 ? 1.5 * cube - 2.5 * square + 1 : -0.5 * cube + 2.5 * square - 4 * distance + 2;
}

double interpolate(const Image& image, Vec3 position, int component, int radius, double (*kernel)(double)) {
  for (int axis = 0; axis < 3; ++axis) position[axis] = std::clamp(position[axis], 0.0, image.size[axis] - 1.0);
  double sum = 0;
  for_each_voxel({2 * radius, 2 * radius, 2 * radius}, [&](Voxel tap) {
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      tap[axis] += static_cast<int>(position[axis]) + 1 - radius;
      weight *= kernel(std::abs(tap[axis] - position[axis]));
    }
    sum += weight * image.at(tap, component);
  });
  return sum;
}

bool is_inside(const Size3& size, const Vec3& position) {
  for (int axis = 0; axis < 3; ++axis) {
    if (position[axis] < -0.5 || position[axis] >= size[axis] - 0.5) return false;
  }
  return true;
}

Image blur_along(const Image& image, int axis, double sigma) {
  if (sigma == 0) return image;
  // The end is rounded up to a whole voxel, unless it is only just past one.
  const double radius = std::ceil(2.5 * sigma - 0.063);
  return tabulate(image.size, image.components, [&](const Voxel& voxel, int component) {
    double sum = 0;
    double weights = 0;
    for (int distance = -voxel[axis]; voxel[axis] + distance < image.size[axis]; ++distance) {
      if (std::abs(distance) > radius) continue;
      const double weight = std::exp(-distance * distance / (2 * sigma * sigma));
      sum += weight * image.at(shifted(voxel, axis, distance), component);
      weights += weight;
    }
    return sum / weights;
  });
}

Mat3 corner_aligned_steps(const Size3& from, const Size3& to) {
  Mat3 steps;
  for (int axis = 0; axis < 3; ++axis) {
    if (to[axis] > 1) steps[axis][axis] = (from[axis] - 1.0) / (to[axis] - 1);
  }
  return steps;
}

Vec3 displaced(const Voxel& voxel, const Image& field, const Vec3& spacing) {
  return to_point(voxel) + inverse(Mat3::diagonal(spacing)) * field.vector(voxel);
}

}  // namespace

double trilinear(const Image& image, const Vec3& position, int component) {
  return interpolate(image, position, component, 1, hat);
}

double catmull_rom(const Image& image, const Vec3& position, int component) {
  return interpolate(image, position, component, 2, keys);
}

Image blur(const Image& image, const Vec3& sigma) {
  return blur_along(blur_along(blur_along(image, 2, sigma[2]), 1, sigma[1]), 0, sigma[0]);
}

Image reduce_resolution(const Image& image, const Size3& size) {
  const Mat3 steps = corner_aligned_steps(image.size, size);
  Vec3 sigma;
  for (int axis = 0; axis < 3; ++axis) sigma[axis] = 0.4 * std::sqrt(steps[axis][axis] * steps[axis][axis] - 1);
  const Image smooth = blur(image, sigma);
  return tabulate(size, image.components,
                  [&](const Voxel& voxel, int c) { return catmull_rom(smooth, steps * to_point(voxel), c); });
}

Image raise_resolution(const Image& image, const Size3& size) {
  const Mat3 steps = corner_aligned_steps(image.size, size);
  return tabulate(size, image.components,
                  [&](const Voxel& voxel, int c) { return trilinear(image, steps * to_point(voxel), c); });
}

Image warp(const Image& field, const Vec3& spacing, const Affine& to_moving, const Image& moving,
           const Image& moving_mask, const Image& fixed_mask) {
  return tabulate(field.size, 2, [&](const Voxel& voxel, int plane) {
    const Vec3 position = to_moving(displaced(voxel, field, spacing));
    if (plane == 0) return interpolate(moving, position, 0, 2, lagrange);
    double within = 1;
    for (int axis = 0; axis < 3; ++axis)
      within =
          std::min({within, 0.75 + 8 * (position[axis] + 0.5), 0.75 + 8 * (moving.size[axis] - 0.5 - position[axis])});
    const double trust = std::max(within, 0.0) * std::clamp(trilinear(moving_mask, position), 0.0, 1.0);
    return std::clamp(fixed_mask.at(voxel), 0.0, trust);
  });
}

Image resample(const Image& source, const Affine& to_source, const Image& field, const Mat3& of_vector,
               double outside) {
  return tabulate(field.size, source.components, [&](const Voxel& voxel, int component) {
    const Vec3 position = to_source(to_point(voxel)) + of_vector * field.vector(voxel);
    const double value = trilinear(source, position, component);
    return is_inside(source.size, position) && std::isfinite(value) ? value : outside;
  });
}

Image capped(const Image& step, double cap) {
  return tabulate(step.size, 3, [&](const Voxel& voxel, int component) {
    const double length = norm(step.vector(voxel));
    return step.at(voxel, component) * (length > cap ? cap / length : 1);
  });
}

Image compose(const Image& step, const Image& field, const Vec3& spacing) {
  return tabulate(field.size, 3, [&](const Voxel& voxel, int component) {
    return step.at(voxel, component) + trilinear(field, displaced(voxel, step, spacing), component);
  });
}

}  // namespace voxflow::reference
