#include "device/probe/guide_kernels.h"

#include "ops/guide/expansion.h"
#include "ops/guide/paint.h"
#include "ops/guide/pull.h"
#include "support/device_images.h"

namespace voxflow {

void launch_guide_kernels(Device& device, Format format) {
  const Size3 size{9, 2, 2};
  const auto noise = [&](int components, Format storage = Format::Float) {
    return to_device(device, noise_image(size, components, 0, 1.9, 1), storage);
  };
  QuadraticForm form(device, noise(3, format), 2);
  add_pull(device, pull_of_points(device, size, {{{7, 1, 0.5}, {1, 2, 3}}, {{2, 0, 0}, {}}}, {3, 2, 1}), 2, form);
  const Pull pull = pull_of_bodies(device, noise(1), {{}, {to_map({}), 1}}, noise(3), {1, 1, 1});
  add_pull(device, pull, 2, form);
  pull_energy(device, pull);
  dilatation(device, noise(1), 1, noise(1));
  paint(device, noise(1), 2, format);
}

}  // namespace voxflow
