#include "io/nifti_geometry.h"

#include <nifti1_io.h>

#include <algorithm>
#include <cmath>

#include "io/file_fault.h"
#include "io/placement.h"

namespace voxflow {
namespace {

bool is_length(double value) { return std::isfinite(value) && value != 0; }

/// The sign of pixdim means nothing in NIfTI.
Vec3 usable_pixdim(const NiftiGeometry& geometry) {
  Vec3 spacing;
  for (int axis = 0; axis < 3; ++axis) {
    spacing[axis] = is_length(geometry.pixdim[axis]) ? std::abs(geometry.pixdim[axis]) : 1;
  }
  return spacing;
}

bool pixdim_is_complete(const NiftiGeometry& geometry, const Size3& size) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 1 && !is_length(geometry.pixdim[axis])) return false;
  }
  return true;
}

Affine qform_of(const NiftiGeometry& geometry) {
  const auto& [b, c, d] = geometry.quaternion.values;
  const mat44 turn = nifti_quatern_to_mat44(b, c, d, 0, 0, 0, 1, 1, 1, geometry.qfac);
  Mat3 direction;
  for (int row = 0; row < 3; ++row) direction[row] = {turn.m[row][0], turn.m[row][1], turn.m[row][2]};
  return {direction * Mat3::diagonal(usable_pixdim(geometry)), geometry.qoffset};
}

double largest_distance(const Affine& a, const Affine& b, const Size3& size) {
  double largest = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 index;
    for (int axis = 0; axis < 3; ++axis) index[axis] = (corner >> axis & 1) * (size[axis] - 1);
    largest = std::max(largest, norm(a(index) - b(index)));
  }
  return largest;
}

void compare_forms(const Grid& grid, const NiftiGeometry& geometry, const Warn& warn) {
  // Three floats hold a rotation near 180 degrees only to about this many radians.
  constexpr double quaternion_precision = 1e-3;
  const double diagonal = 2 * norm(grid.center() - grid.origin);
  const double distance =
      geometry.millimetres_per_unit * largest_distance(geometry.sform, qform_of(geometry), grid.size);
  const double shift = geometry.millimetres_per_unit * norm(geometry.sform.offset - geometry.qoffset);
  const double negligible = 0.01 * grid.finest_spacing();
  if (shift > negligible || distance > negligible + quaternion_precision * diagonal) {
    warn(fmt::format("the sform and the qform disagree by up to {:.3g} mm; the sform is used", distance));
  }
}

void reconcile_pixdim(Grid& grid, const NiftiGeometry& geometry, const Warn& warn) {
  bool differs = false;
  for (int axis = 0; axis < 3; ++axis) {
    const double stated = geometry.millimetres_per_unit * std::abs(geometry.pixdim[axis]);
    const double mismatch = std::abs(stated / grid.spacing[axis] - 1);
    // ITK takes pixdim, and compares grids closely; the sform's lengths carry the rounding of its rotation.
    if (mismatch < 1e-5) grid.spacing[axis] = stated;
    differs |= grid.size[axis] > 1 && !(mismatch < 1e-3);
  }
  if (differs && !geometry.has_qform) warn("pixdim disagrees with the sform's spacing; the sform is used");
}

}  // namespace

void place_nifti(ImageHeader& header, const Size3& size, const NiftiGeometry& geometry, const Warn& warn) {
  const auto place = [&](const Affine& ras) {
    return place_grid(size, flip_ras_lps(scaled(geometry.millimetres_per_unit, ras)));
  };
  const bool sform_is_blank = geometry.sform.linear == 0 * Mat3{};
  if (geometry.has_sform && !sform_is_blank) {
    header.grid = place(geometry.sform);
    reconcile_pixdim(header.grid, geometry, warn);
    if (geometry.has_qform) compare_forms(header.grid, geometry, warn);
    return;
  }
  if (!pixdim_is_complete(geometry, size)) header.spacing_source = SpacingSource::none;
  if (geometry.has_qform) {
    if (geometry.has_sform) warn("the sform is all zeros; the qform is used");
    header.grid = place(qform_of(geometry));
    reconcile_pixdim(header.grid, geometry, warn);
  } else {
    warn("has neither an sform nor a qform; as in ITK, its axes are taken as LPS and its origin as zero");
    header.grid = place(flip_ras_lps({Mat3::diagonal(usable_pixdim(geometry)), {}}));
  }
}

}  // namespace voxflow
