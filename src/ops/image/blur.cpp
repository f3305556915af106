#include "ops/image/blur.h"

#include <algorithm>
#include <utility>

#include "ops/basic/arithmetic.h"
#include "ops/march.h"

namespace voxflow {
namespace {

/// Mirrors WEIGHT_MARGIN in cl/image/blur.cl.
constexpr int weight_margin = 8;

int radius_of(double sigma, int most) {
  // The odd constant keeps round sigmas away from a tie, which the last digit of a spacing would decide.
  return static_cast<int>(std::min<double>(std::floor(2.5 * sigma + 0.937), most));
}

/// For each voxel along an axis, one over the sum of the weights that fall inside; in whole vectors.
std::vector<float> border_scales(const std::vector<double>& weights, int size) {
  const int radius = static_cast<int>(weights.size() / 2);
  std::vector<double> sum_before(weights.size() + 1);
  for (std::size_t tap = 0; tap < weights.size(); ++tap) sum_before[tap + 1] = sum_before[tap] + weights[tap];
  std::vector<float> scales(Layout({size, 1, 1}).row);
  for (int index = 0; index < size; ++index) {
    scales[index] = static_cast<float>(
        1 / (sum_before[radius + std::min(radius + 1, size - index)] - sum_before[std::max(radius - index, 0)]));
  }
  return scales;
}

void blur_along(Device& device, const Planes& source, int axis, const std::vector<double>& weights,
                const Planes& target) {
  std::vector<float> padded(weights.size() + weight_margin + weight_margin);
  std::ranges::copy(weights, padded.begin() + weight_margin);
  device.launch({"blur",
                 {{"AXIS", device.tuning().schedule == Schedule::Tiles ? axis : std::min(axis, 1)},
                  {"BATCH", source.components % 3 == 0 ? 3 : 1},
                  {"SOURCE", source.format},
                  {"TARGET", target.format}}},
                source.size(),
                {source.layout, source.components, axis, static_cast<int>(weights.size() / 2), device.table(padded),
                 device.table(border_scales(weights, source.size()[axis])), source, target});
}

void blur_axis_by_axis(Device& device, Planes source, std::vector<double> (*weights_of)(double, int),
                       const Vec3& widths, const Planes& target) {
  const auto weights = [&](int axis) { return weights_of(widths[axis], target.size()[axis] - 1); };
  blur_along(device, std::exchange(source, {}), 0, weights(0), target);
  const Planes scratch = device.lease_like(target);
  blur_along(device, target, 1, weights(1), scratch);
  blur_along(device, scratch, 2, weights(2), target);
}

void blur_marching(Device& device, const Planes& source, const Gaussian& gaussian, float own_share, float blurred_share,
                   const Planes& target) {
  const int radius = radius_of(gaussian.widest, MarchingBlur::widest_radius);
  const Kernel kernel{"blur_march", {{"RADIUS", radius}, {"SOURCE", source.format}, {"TARGET", target.format}}};
  const MarchingBlur march(device, kernel, source.size(), gaussian, source.components);
  device.launch_groups(
      kernel, march.groups,
      {source.layout, march.constants, march.scales, source.components, own_share, blurred_share, source, target});
}

}  // namespace

std::vector<double> gaussian_weights(double sigma, int most) {
  const int radius = radius_of(sigma, most);
  std::vector<double> weights(2 * radius + 1, 1.0);
  for (int tap = 1; tap <= radius; ++tap)
    weights[radius - tap] = weights[radius + tap] = std::exp(-0.5 * tap * tap / (sigma * sigma));
  return weights;
}

std::optional<int> MarchingBlur::radius(const Device& device, const Gaussian& gaussian, int most) {
  const int radius = radius_of(gaussian.widest, most + 1);
  const Schedule schedule = device.tuning().schedule;
  // llvmpipe unrolls no long loop, and so would take many times as long.
  const bool marches = schedule == Schedule::Fused || (schedule == Schedule::Tiles && !device.info().is_llvmpipe());
  return marches && radius <= most ? std::optional(radius) : std::nullopt;
}

MarchingBlur::MarchingBlur(Device& device, const Kernel& kernel, const Size3& size, const Gaussian& gaussian,
                           int copies) {
  const int reach = radius_of(gaussian.widest, widest_radius);
  std::vector<float> all_scales;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> weights = gaussian_weights(gaussian.along[axis], reach);
    std::copy(weights.begin() + std::ssize(weights) / 2, weights.end(), constants.weights[axis].begin());
    constants.first_scale[axis] = static_cast<int>(all_scales.size());
    const std::vector<float> own = border_scales(weights, size[axis]);
    all_scales.insert(all_scales.end(), own.begin(), own.end());
  }
  scales = device.table(all_scales);
  const Shape& shape = device.shape(kernel);
  const MarchPlan plan =
      plan_march(device.info(), shape, size, {shape.group[0] * shape.lanes, shape.group[1], 2 * reach + 1, copies});
  groups = plan.groups;
  constants.slices = plan.slices;
}

void blur(Device& device, Planes source, const Gaussian& gaussian, const Planes& target) {
  if (MarchingBlur::radius(device, gaussian)) return blur_marching(device, source, gaussian, 0, 1, target);
  blur_axis_by_axis(device, std::move(source), gaussian_weights, gaussian.along, target);
}

std::vector<double> box_weights(double width, int most) {
  const auto radius = static_cast<int>(std::min<double>(std::ceil(width / 2 - 0.5), most));
  std::vector<double> weights(2 * radius + 1, 1.0);
  if (radius > 0) weights.front() = weights.back() = std::min(width / 2 + 0.5 - radius, 1.0);
  return weights;
}

void box_mean(Device& device, Planes source, const Vec3& widths, const Planes& target) {
  blur_axis_by_axis(device, std::move(source), box_weights, widths, target);
}

Planes subtract_blurred(Device& device, const Planes& source, double share, const Gaussian& gaussian, Format format) {
  Planes target = device.lease(source.size(), source.components, format);
  if (share == 0) {
    combine(device, 1, source, 0, source, target);
  } else if (MarchingBlur::radius(device, gaussian)) {
    blur_marching(device, source, gaussian, 1, float(-share), target);
  } else {
    const Planes blurred = device.lease_like(source);
    blur(device, source, gaussian, blurred);
    combine(device, 1, source, -share, blurred, target);
  }
  return target;
}

}  // namespace voxflow
