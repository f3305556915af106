#include "ops/basic/reduce.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

/// Mirrors Partial in cl/basic/reduce.cl.
struct Partial {
  float sum;
  float least;
  float greatest;
  std::int32_t not_positive;
  std::int32_t not_finite;
};

}  // namespace

Statistics reduce(Device& device, const Planes& source, int component) {
  const Kernel kernel{.name = "reduce", .defines = {{"SOURCE", source.format}}, .walks_columns = true};
  std::vector<Partial> partials(device.groups(kernel, source.size()));
  const Buffer results = device.scratch(partials.size() * sizeof(Partial));
  device.launch(kernel, source.size(), {source.layout, component, source.first(1), results});
  device.read(results, std::as_writable_bytes(std::span(partials)));
  Statistics total{.least = INFINITY, .greatest = -INFINITY};
  for (const Partial& partial : partials) {
    total.sum += partial.sum;
    total.least = std::min(total.least, partial.least);
    total.greatest = std::max(total.greatest, partial.greatest);
    total.not_positive += partial.not_positive;
    total.not_finite += partial.not_finite;
  }
  return total;
}

}  // namespace voxflow
