#include "core/image/hounsfield.h"

#include <algorithm>

#include "core/parallel.h"

namespace voxflow {
namespace {

HounsfieldBands bands_of_run(const Pixels& pixels, std::size_t count) {
  return visit_pixel_type(pixels.type, [=]<typename Pixel>(Pixel) {
    HounsfieldBands bands;
    for (std::size_t at = 0; at < count; ++at) {
      const auto value = static_cast<double>(pixels.get<Pixel>(at));
      bands.all += value > -1500;
      bands.below_air += value > -1500 && value < -1100;
      bands.gas += value >= -1100 && value < -600;
      bands.partial += value >= -600 && value < -200;
      bands.soft_tissue += value >= 20 && value < 100;
      bands.bone += value > 600 && value <= 1100;
      bands.at_air += value == hounsfield_air;
      bands.at_clipped_air += value == clipped_air;
    }
    return bands;
  });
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
