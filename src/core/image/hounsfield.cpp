#include "core/image/hounsfield.h"

#include <algorithm>
#include <array>

#include "core/parallel.h"

namespace voxflow {
namespace {

/// In floats and with short counters, so that the compiler takes several values at once.
void add_to_bands(std::span<const float> values, HounsfieldBands& bands) {
  const auto count = [values](auto is_in_band) {
    unsigned found = 0;
    for (const float value : values) found += is_in_band(value);
    return found;
  };
  const auto above = [&](float limit) { return count([limit](float value) { return value > limit; }); };
  const auto from = [&](float limit) { return count([limit](float value) { return value >= limit; }); };
  const auto at = [&](float level) { return count([level](float value) { return value == level; }); };
  const unsigned all = above(-1500);
  const unsigned from_gas = from(-1100);
  const unsigned from_partial = from(-600);
  bands.all += all;
  bands.below_air += all - from_gas;
  bands.gas += from_gas - from_partial;
  bands.partial += from_partial - from(-200);
  bands.soft_tissue += from(20) - from(100);
  bands.bone += above(600) - above(1100);
  bands.at_air += at(hounsfield_air);
  bands.at_clipped_air += at(clipped_air);
}

HounsfieldBands bands_of_run(const Pixels& pixels, std::size_t count) {
  HounsfieldBands bands;
  std::array<float, 4096> cached;
  for (std::size_t first = 0; first < count; first += cached.size()) {
    const std::span values = std::span(cached).first(std::min(cached.size(), count - first));
    convert_to_floats(pixels.from(first), 1, 0, values);
    add_to_bands(values, bands);
  }
  return bands;
}

}  // namespace

bool HounsfieldBands::has_air_peak() const {
  return gas > all / 500 && 2 * gas > 3 * std::max({below_air, partial, bone});
}

HounsfieldBands hounsfield_bands(const Pixels& pixels, std::size_t count) {
  using Bands = HounsfieldBands;
  const auto of_run = [&](std::size_t first, std::size_t length) { return bands_of_run(pixels.from(first), length); };
  Bands total;
  for (const Bands& run : measure_in_runs(count, of_run)) {
    for (const auto band : {&Bands::all, &Bands::below_air, &Bands::gas, &Bands::partial, &Bands::soft_tissue,
                            &Bands::bone, &Bands::at_air, &Bands::at_clipped_air})
      total.*band += run.*band;
  }
  return total;
}

}  // namespace voxflow
