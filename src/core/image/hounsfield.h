#pragma once

#include "core/image/pixels.h"

namespace voxflow {

constexpr double hounsfield_air = -1000;
/// Most scanners store nothing lower.
constexpr double clipped_air = -1024;
/// In HU, with room for noise.
constexpr float densest_air = -900;

/// How many of a volume's values lie in each band of the Hounsfield scale. Padding lies below them all.
struct HounsfieldBands {
  std::size_t all = 0;          ///< From -1500 up.
  std::size_t below_air = 0;    ///< -1500 to -1100: only noise and streaks.
  std::size_t gas = 0;          ///< -1100 to -600: air and lung.
  std::size_t partial = 0;      ///< -600 to -200: voxels that hold both gas and tissue.
  std::size_t soft_tissue = 0;  ///< 20 to 100.
  std::size_t bone = 0;         ///< 600 to 1100.
  std::size_t at_air = 0;       ///< Exactly `hounsfield_air`.
  std::size_t at_clipped_air = 0;

  /// Whether gas stands out as it does in CT. A signed map has no peak there, or else a like one above zero.
  bool has_air_peak() const;
  /// Whether more is soft tissue than any bell curve around zero would put there.
  bool has_tissue_peak() const { return soft_tissue > all / 3; }
};

HounsfieldBands hounsfield_bands(const Pixels& pixels, std::size_t count);

}  // namespace voxflow
