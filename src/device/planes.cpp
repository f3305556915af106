#include "device/planes.h"

#include <fmt/core.h>

#include <limits>

#include "core/error.h"

namespace voxflow {
namespace {

constexpr int brick_rows = 8;
// The margins at both ends, and a skew that keeps a buffer's planes out of the same cache sets.
constexpr int spare_elements = 192;

std::int64_t rounded_up(std::int64_t count, int multiple) { return (count + multiple - 1) / multiple * multiple; }

}  // namespace

bool Layout::can_hold(const Size3& voxels) {
  // Work-items beyond the last slice compute offsets too, although they use none.
  constexpr int overhang = 64;
  return rounded_up(voxels[0], row_multiple) * rounded_up(voxels[1], brick_rows) <=
         std::numeric_limits<std::int32_t>::max() / (voxels[2] + overhang);
}

Layout::Layout(const Size3& voxels) : size(voxels) {
  if (!can_hold(size)) {
    throw DeviceError(fmt::format("a volume of {}x{}x{} voxels is past the limit of about 2 billion on the device",
                                  size[0], size[1], size[2]));
  }
  row = static_cast<std::int32_t>(rounded_up(size[0], row_multiple));
  slice = static_cast<std::int32_t>(row * rounded_up(size[1], brick_rows));
  plane = slice * size[2] + spare_elements;
}

}  // namespace voxflow
