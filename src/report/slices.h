#pragma once

#include <string>

#include "core/image/volume.h"
#include "report/raster.h"

namespace voxflow {

/// What the pictures of a registration are made from.
struct RegisteredPair {
  const Volume& fixed;
  const Volume& moving;
  const Field& field;      ///< On the fixed grid.
  const Volume& jacobian;  ///< Likewise.
  Affine alignment{};
  std::optional<Volume> confidence{};            ///< The expected error in millimetres, on the fixed grid.
  std::optional<std::array<Image, 2>> labels{};  ///< Of the fixed and the moving volume, on any grids.
};

/// One slice of the fixed grid, as it is shown. NaN stands where a volume has nothing.
struct Slice {
  int index = 0;  ///< Along its axis in the fixed file.
  Raster<float> fixed;
  Raster<float> before;  ///< The moving volume where the headers put it.
  Raster<float> after;
  Raster<float> jacobian;
  /// The displacement without the alignment, in millimetres: its length, and its parts within the slice.
  Raster<float> deformation;
  Raster<float> rightward;
  Raster<float> downward;
  // These are empty if the pair lacks them.
  Raster<float> confidence{};
  Raster<double> fixed_labels{};
  Raster<double> labels_before{};
  Raster<double> labels_after{};
};

/// Evenly spaced slices along one voxel axis, turned as radiologists view them.
struct SliceStack {
  std::string name;                    ///< Of the closest anatomical plane.
  std::array<std::string, 4> letters;  ///< Where the left, right, top and bottom edges point.
  double width = 0;                    ///< In millimetres, as is the height.
  double height = 0;
  std::vector<Slice> slices{};
};

/// At most three stacks, of a bounded number of slices and pixels. Stacks that would be one voxel thin are left out.
std::vector<SliceStack> cut_slices(const RegisteredPair& pair);

}  // namespace voxflow
