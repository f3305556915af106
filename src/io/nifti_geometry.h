#pragma once

#include "core/error.h"
#include "io/image.h"

namespace voxflow {

/// The three accounts that a NIfTI header gives of where its voxels lie, as stored: RAS, in the file's unit.
struct NiftiGeometry {
  double millimetres_per_unit = 1;
  Vec3 pixdim;
  bool has_sform = false;
  Affine sform;
  bool has_qform = false;
  Vec3 quaternion;
  Vec3 qoffset;
  double qfac = 1;
};

/// Sets the header's grid from the sform, or else the qform, or else pixdim, and warns where they disagree.
void place_nifti(ImageHeader& header, const Size3& size, const NiftiGeometry& geometry, const Warn& warn);

}  // namespace voxflow
