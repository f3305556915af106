#include "core/image/hounsfield.h"

#include <algorithm>

namespace voxflow {

bool HounsfieldBands::has_air_peak() const {
  return gas > all / 500 && 2 * gas > 3 * std::max({below_air, partial, bone});
}

HounsfieldBands hounsfield_bands(const Pixels& pixels, std::size_t count) {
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
    }
    return bands;
  });
}

}  // namespace voxflow
