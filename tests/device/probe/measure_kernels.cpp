#include "device/probe/measure_kernels.h"

#include "ops/align/rigid_sums.h"
#include "ops/confidence/expected_error.h"
#include "ops/field/strain.h"
#include "support/device_images.h"

namespace voxflow {

void launch_measure_kernels(Device& device) {
  const auto noise = [&](int components) { return to_device(device, noise_image({9, 2, 2}, components, -1, 1, 1)); };
  world_gradient(device, noise(3), 2, {}, noise(3));
  strain(device, {noise(3), noise(3), noise(3)}, {}, StrainTensor::GreenLagrange, noise(6), noise(4));
  const FitImage frame{{noise(1), noise(1)}};
  for (const bool is_cubic : {false, true})
    rigid_sums(device, {frame, noise(3)}, frame, {{.offset = {0.7, -0.7, 0.2}}, is_cubic});
  take_logarithm(device, noise(1));
  const MatchedImages images{noise(1), noise(1)};
  expected_error(device, images, shared_structure(device, images, pair_moments(device, images)),
                 squared_doubts(device, images, noise(3), noise(3)), {{1, 1, 1}, 10, 3});
}

}  // namespace voxflow
