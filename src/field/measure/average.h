#pragma once

#include <optional>
#include <vector>

#include "core/geometry/grid.h"
#include "core/image/pixels.h"

namespace voxflow {

/// A fill for warped images, and then their padding in an average. NaN would take apply_chain()'s slow way.
inline constexpr float absent_voxel = -1e30F;

enum class Total { Sum, Mean };

/// The weighted sum or mean of images or fields on one grid, which it takes one at a time. It adds on the host, where
/// they are, as a transfer to the device would cost more.
class Average {
 public:
  /// Adds into `totals`: volumes of zeros, as floats or doubles, which must outlive it.
  Average(std::vector<Pixels> totals, const Size3& size, Total kind);

  /// One volume for each of the totals. Voxels that are not finite, or equal to `padding`, add nothing.
  void add(const std::vector<Pixels>& volumes, std::optional<float> padding, double weight);

  /// Writes `empty` where a mean has no value. Throws a DataError if doubles have overflowed.
  void finish(double empty);

 private:
  template <typename Real>
  void add_slice(std::size_t number, const Pixels& volume, std::optional<float> padding, Real weight);

  std::vector<Pixels> totals_;
  Size3 size_;
  Total kind_;
  std::vector<double> weights_;  ///< For a mean, the sum of the weights so far at each voxel of each volume.
};

}  // namespace voxflow
