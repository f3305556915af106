#pragma once

#include <cstddef>
#include <vector>

#include "core/geometry/grid.h"

namespace voxflow {

/// The energy for each voxel after one warp. Warp 0 is the start of a level.
struct WarpEnergy {
  int level = 0;  ///< 0 is the finest.
  int warp = 0;
  double data = 0;
  double smoothness = 0;
};

/// Wall time of the stages.
struct Seconds {
  double start = 0;  ///< Starting the device and loading its kernels; runs beside `read`.
  double read = 0;
  double transfer = 0;  ///< Allocating device memory, and copying to and from it.
  double affine = 0;
  double solve = 0;    ///< From the volumes on the device to the finished field on the device, without `affine`.
  double measure = 0;  ///< The similarity, the Jacobian and the warped image.
  double write = 0;
  double total = 0;
};

/// What a registration found out.
struct Summary {
  std::vector<Size3> levels;  ///< Coarse to fine, in canonical axis order.
  std::size_t blocks = 1;     ///< Of the finest level.
  bool half_storage = false;
  Affine alignment;  ///< From fixed to moving points.
  double similarity_before = 0;
  double similarity_after = 0;
  double overlap = 0;             ///< The share of fixed voxels that meet a usable moving one.
  double chosen_share = 1;        ///< The volume of the smaller mask, as a share of the fixed volume.
  std::size_t fixed_padding = 0;  ///< In voxels.
  std::size_t moving_padding = 0;
  double least_jacobian = 1;
  double greatest_jacobian = 1;
  std::size_t voxels = 0;  ///< Of the field, which may have more than the finest level.
  std::size_t folded_voxels = 0;
  std::size_t peak_device_bytes = 0;
  std::vector<WarpEnergy> energies;
  Seconds seconds;
};

}  // namespace voxflow
