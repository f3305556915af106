#pragma once

#include <optional>

#include "core/chain.h"
#include "core/image/image.h"
#include "device/device.h"

namespace voxflow {

enum class Interpolation {
  Nearest,
  Linear,
  Cubic,    ///< B-splines through the voxels' values, mirrored at the borders.
  Quintic,  ///< Likewise.
  Label,    ///< The value with the greatest linear weight among the eight neighbours.
};

/// Whether it takes each value from one voxel, bit for bit.
inline bool copies_values(Interpolation kind) { return kind == Interpolation::Nearest || kind == Interpolation::Label; }

std::optional<Interpolation> parse_interpolation(std::string_view name);

struct ApplyOptions {
  Interpolation interpolation = Interpolation::Linear;
  std::optional<PixelType> type{};  ///< By default the input's.
  /// Where the input has no voxel, or the nearest is missing; Nearest copies NaN, and Label padding too. By default
  /// each volume's background, and 0 for Label.
  std::optional<double> fill{};
};

/// Throws a UsageError unless the type holds that value.
void require_fill_of_type(double fill, PixelType type);

struct Applied {
  Image image;
  std::size_t clipped = 0;   ///< Values that did not fit the type.
  bool meets_input = false;  ///< Whether any voxel may have come from the input.
};

/// Every frame and channel of `input` at chain(x), for each voxel x of `grid`. It works in blocks that fit the device,
/// so images and fields may have any size.
Applied apply_chain(Device& device, const Chain& chain, const Image& input, const Grid& grid,
                    const ApplyOptions& options = {});

}  // namespace voxflow
