#include "ops/measure/average.h"

namespace voxflow {

void add_weighted(Device& device, const Planes& source, int component, double weight, Total kind,
                  const Planes& totals) {
  device.launch({"add_weighted"}, totals.size(),
                {totals.layout, component, float(weight), int{kind == Total::Mean}, source.first(1), InOut{totals}});
}

std::vector<std::int32_t> vote(Device& device, std::span<const std::int32_t> ballots,
                               const std::vector<std::int32_t>& weights, int width, int rows) {
  const Layout layout({width, rows, 1});
  std::vector<std::int32_t> winners(voxel_count(layout.size));
  const Buffer cast = device.allocate(ballots.size_bytes());
  const Buffer result = device.allocate(std::span(winners).size_bytes());
  device.write(cast, std::as_bytes(ballots));
  device.launch({"vote"}, layout.size, {layout, static_cast<int>(weights.size()), device.table(weights), cast, result});
  device.read(result, std::as_writable_bytes(std::span(winners)));
  return winners;
}

}  // namespace voxflow
