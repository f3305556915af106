#include "ops/image/interpolate.h"

#include <cmath>

#include "ops/image/axis_filter.h"

namespace voxflow {
namespace {

int prefilter_radius(int degree) { return degree == 3 ? 13 : 21; }

/// The B-spline prefilter (Unser, Aldroubi and Eden, 1993). Its response falls off as the powers of its poles, so a
/// short convolution replaces the usual recursion, and every voxel can be computed on its own.
double prefilter_weight(int degree, int distance) {
  const auto of_pole = [&](double pole) { return (1 - pole) / (1 + pole) * std::pow(pole, distance); };
  if (degree == 3) return of_pole(std::sqrt(3.0) - 2);
  // The quintic's transfer function is 120 / ((s − a)(s − b)) with s = z + 1/z; these are its partial fractions.
  const double a = -13 + std::sqrt(105.0);
  const double b = -13 - std::sqrt(105.0);
  const auto of_root = [&](double root) { return of_pole((root + std::sqrt(root * root - 4)) / 2) / (2 - root); };
  return 120 / (a - b) * (of_root(a) - of_root(b));
}

AxisFilter prefilter(int degree, int size) {
  const int radius = prefilter_radius(degree);
  const int period = std::max(2 * size - 2, 1);
  AxisFilter filter(size, size, 2 * radius + 1);
  for (int voxel = 0; voxel < size; ++voxel) filter.start_at(voxel, voxel - radius);
  for (int step = -radius; step <= radius; ++step) {
    const double weight = prefilter_weight(degree, std::abs(step));
    for (int voxel = 0; voxel < size; ++voxel) {
      const int folded = std::abs(voxel + step) % period;
      filter.add(voxel, folded < size ? folded : period - folded, weight);
    }
  }
  return filter;
}

}  // namespace

int spline_reach(int degree) { return prefilter_radius(degree) + degree / 2 + 1; }

void prefilter_spline(Device& device, int degree, const Planes& source, const Planes& coefficients) {
  prefilter(degree, source.size()[0]).apply(device, 0, source, coefficients);
  prefilter(degree, source.size()[1]).apply(device, 1, coefficients, source);
  prefilter(degree, source.size()[2]).apply(device, 2, source, coefficients);
}

void sample_spline(Device& device, int degree, const Planes& coefficients, const Planes& positions, float outside,
                   const Planes& target) {
  device.launch({"spline", {{"SUPPORT", degree + 1}}}, target.size(),
                {target.layout, positions, outside, coefficients.layout, coefficients, InOut{target}});
}

void pick(Device& device, const Buffer& source, const Size3& source_size, const Planes& positions, bool votes,
          const Pixels& outside, const Buffer& target) {
  const std::size_t bytes = pixel_bytes(outside.type);
  const std::uint64_t bits = bytes == 1   ? outside.get<std::uint8_t>(0)
                             : bytes == 2 ? outside.get<std::uint16_t>(0)
                             : bytes == 4 ? outside.get<std::uint32_t>(0)
                                          : outside.get<std::uint64_t>(0);
  const std::array words{static_cast<std::uint32_t>(bits), static_cast<std::uint32_t>(bits >> 32)};
  device.launch(
      {"pick"}, positions.size(),
      {positions.layout, positions, int{votes}, static_cast<int>(bytes), words, Layout(source_size), source, target});
}

}  // namespace voxflow
