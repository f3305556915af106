#include "ops/image/blur.h"

#include <algorithm>
#include <utility>

#include "ops/basic/arithmetic.h"

namespace voxflow {
namespace {

constexpr int widest_marching_radius = 8;

int radius_of(double sigma, int most) {
  // The odd constant keeps round sigmas away from a tie, which the last digit of a spacing would decide.
  return static_cast<int>(std::min<double>(std::floor(2.5 * sigma + 0.937), most));
}

bool blurs_in_one_pass(const Tuning& tuning, const Gaussian& gaussian) {
  return tuning.schedule == Schedule::Fused &&
         radius_of(gaussian.widest, widest_marching_radius + 1) <= widest_marching_radius;
}

/// For each voxel along an axis, one over the sum of the weights that fall inside.
Buffer border_scales(Device& device, const std::vector<double>& weights, int size) {
  const int radius = static_cast<int>(weights.size() / 2);
  std::vector<double> sum_before(weights.size() + 1);
  for (std::size_t tap = 0; tap < weights.size(); ++tap) sum_before[tap + 1] = sum_before[tap] + weights[tap];
  std::vector<float> scales(size + Layout::row_multiple);
  for (int index = 0; index < size; ++index) {
    scales[index] = static_cast<float>(
        1 / (sum_before[radius + std::min(radius + 1, size - index)] - sum_before[std::max(radius - index, 0)]));
  }
  return device.table(scales);
}

void blur_along(Device& device, const Planes& source, int axis, double sigma, const Planes& target) {
  const std::vector<double> weights = gaussian_weights(sigma, source.size()[axis] - 1);
  device.launch({"blur",
                 {{"AXIS", device.tuning().schedule == Schedule::Tiles ? axis : std::min(axis, 1)},
                  {"BATCH", source.components % 3 == 0 ? 3 : 1},
                  {"SOURCE", source.format},
                  {"TARGET", target.format}}},
                source.size(),
                {source.layout, source.components, axis, static_cast<int>(weights.size() / 2),
                 device.table(std::vector<float>(weights.begin(), weights.end())),
                 border_scales(device, weights, source.size()[axis]), source, target});
}

void blur_marching(Device& device, const Planes& source, const Gaussian& gaussian, float own_share, float blurred_share,
                   const Planes& target) {
  const Size3& size = source.size();
  const int radius = radius_of(gaussian.widest, widest_marching_radius);
  std::array<std::array<float, widest_marching_radius + 1>, 3> by_distance{};
  std::array<Buffer, 3> scales;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> weights = gaussian_weights(gaussian.along[axis], radius);
    std::copy(weights.begin() + std::ssize(weights) / 2, weights.end(), by_distance[axis].begin());
    scales[axis] = border_scales(device, weights, size[axis]);
  }
  const Kernel kernel{"blur_march", {{"RADIUS", radius}, {"SOURCE", source.format}, {"TARGET", target.format}}};
  const Shape& shape = device.shape(kernel);
  Size3 groups{pieces(size[0], shape.group[0] * shape.lanes), pieces(size[1], shape.group[1]), source.components};
  const int slices = device.slices_to_march(size[2], static_cast<int>(voxel_count(groups)), 2 * radius);
  groups[2] *= pieces(size[2], slices);
  device.launch_groups(kernel, groups,
                       {source.layout, source.components, slices, by_distance, scales[0], scales[1], scales[2],
                        own_share, blurred_share, source, target});
}

}  // namespace

std::vector<double> gaussian_weights(double sigma, int most) {
  const int radius = radius_of(sigma, most);
  std::vector<double> weights(2 * radius + 1, 1.0);
  for (int tap = 1; tap <= radius; ++tap)
    weights[radius - tap] = weights[radius + tap] = std::exp(-0.5 * tap * tap / (sigma * sigma));
  return weights;
}

void blur(Device& device, Planes source, const Gaussian& gaussian, const Planes& target) {
  if (blurs_in_one_pass(device.tuning(), gaussian)) return blur_marching(device, source, gaussian, 0, 1, target);
  blur_along(device, std::exchange(source, {}), 0, gaussian.along[0], target);
  const Planes scratch = device.lease_like(target);
  blur_along(device, target, 1, gaussian.along[1], scratch);
  blur_along(device, scratch, 2, gaussian.along[2], target);
}

Planes subtract_blurred(Device& device, const Planes& source, double share, const Gaussian& gaussian, Format format) {
  Planes target = device.lease(source.size(), source.components, format);
  if (share == 0) {
    combine(device, 1, source, 0, source, target);
  } else if (blurs_in_one_pass(device.tuning(), gaussian)) {
    blur_marching(device, source, gaussian, 1, float(-share), target);
  } else {
    const Planes blurred = device.lease_like(source);
    blur(device, source, gaussian, blurred);
    combine(device, 1, source, -share, blurred, target);
  }
  return target;
}

}  // namespace voxflow
