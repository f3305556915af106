#include "device/probe/measure_kernels.h"

#include "ops/field/strain.h"
#include "ops/measure/average.h"
#include "ops/measure/distance.h"
#include "support/device_images.h"

namespace voxflow {

void launch_measure_kernels(Device& device) {
  const auto noise = [&](int components) { return to_device(device, noise_image({9, 2, 2}, components, -1, 1, 1)); };
  world_gradient(device, noise(3), 2, {}, noise(3));
  strain(device, {noise(3), noise(3), noise(3)}, {}, StrainTensor::GreenLagrange, noise(6), noise(4));
  take_logarithm(device, noise(1));
  squared_distances(device, noise(1), {1, 2, 3}, noise(1));
  add_weighted(device, noise(3), 2, 0.5, Total::Mean, noise(2));
  vote(device, std::vector<std::int32_t>{0, 1, 2, 3, 4, 5, 5, 4, 2, 2, 1, 0}, {1, 2}, 3, 2);
}

}  // namespace voxflow
