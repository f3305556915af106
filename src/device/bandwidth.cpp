#include "device/bandwidth.h"

#include <algorithm>

#include "core/stopwatch.h"

namespace voxflow {

double measure_copy_bandwidth(Device& device) {
  const int side = device.info().is_gpu ? 512 : 256;
  const auto slices_that_fit = static_cast<int>(device.free_bytes() / 4 / (sizeof(float) * side * side));
  const Size3 size{side, side, std::clamp(slices_that_fit, 1, 512)};
  const Planes source = device.allocate(size, 1);
  const Planes target = device.allocate(size, 1);
  const int copies = device.info().is_gpu ? 8 : 1;
  const auto bytes_per_second = [&](const auto& copy) {
    device.finish();
    const Stopwatch watch;
    for (int i = 0; i < copies; ++i) copy();
    device.finish();
    return 2.0 * copies * static_cast<double>(source.bytes()) / watch.seconds();
  };
  // Some drivers copy with one thread or a slow engine, and on others our kernel is the slower one.
  double best = 0;
  for (int round = 0; round < 4; ++round) {
    best = std::max({best, bytes_per_second([&] { device.copy(source.buffer, target.buffer, source.bytes()); }),
                     bytes_per_second([&] {
                       device.launch({"copy"}, size, {source.layout, source, target});
                     })});
  }
  device.take_profile();
  return best;
}

}  // namespace voxflow
