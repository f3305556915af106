#include "ops/blur.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

void blur_along(Device& device, const Planes& source, int axis, double sigma, const Planes& target) {
  const int size = source.size()[axis];
  const std::vector<double> weights = gaussian_weights(sigma, size - 1);
  const int radius = static_cast<int>(weights.size() / 2);
  std::vector<float> scale(size + Layout::row_multiple);
  for (int index = 0; index < size; ++index) {
    double sum = 0;
    for (int tap = std::max(-radius, -index); tap <= std::min(radius, size - 1 - index); ++tap)
      sum += weights[radius + tap];
    scale[index] = static_cast<float>(1 / sum);
  }
  device.launch(
      {"blur", {{"AXIS", axis}, {"SOURCE", source.format}, {"TARGET", target.format}}}, source.size(),
      {source.layout, source.components, radius, device.table(std::vector<float>(weights.begin(), weights.end())),
       device.table(scale), source, target});
}

}  // namespace

std::vector<double> gaussian_weights(double sigma, int most) {
  // The odd constant keeps round sigmas away from a tie, which the last digit of a spacing would decide.
  const int radius = static_cast<int>(std::min<double>(std::floor(2.5 * sigma + 0.937), most));
  std::vector<double> weights(2 * radius + 1, 1.0);
  for (int tap = 1; tap <= radius; ++tap)
    weights[radius - tap] = weights[radius + tap] = std::exp(-0.5 * tap * tap / (sigma * sigma));
  return weights;
}

void blur(Device& device, const Planes& source, const Vec3& sigma, const Planes& target, const Planes& scratch) {
  blur_along(device, source, 0, sigma[0], target);
  blur_along(device, target, 1, sigma[1], scratch.like(target));
  blur_along(device, scratch.like(target), 2, sigma[2], target);
}

}  // namespace voxflow
