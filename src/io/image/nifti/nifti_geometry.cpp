#include "io/image/nifti/nifti_geometry.h"

#include <algorithm>
#include <cmath>

#include "io/files/file_fault.h"
#include "io/image/placement.h"

namespace voxflow {
namespace {

bool is_length(double value) { return std::isfinite(value) && value != 0; }

Affine in_lps_millimetres(const mat44& form, double unit) {
  Affine ras;
  for (int row = 0; row < 3; ++row) {
    ras.linear[row] = {form.m[row][0], form.m[row][1], form.m[row][2]};
    ras.offset[row] = form.m[row][3];
  }
  return flip_ras_lps(scaled(unit, ras));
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

/// Returns whether the two agree.
bool compare_forms(const Grid& grid, const Affine& sform, const Affine& qform, const Warn& warn) {
  // Three floats hold a rotation near 180 degrees only to about this many radians.
  constexpr double quaternion_precision = 1e-3;
  const double diagonal = 2 * norm(grid.center() - grid.origin);
  const double distance = largest_distance(sform, qform, grid.size);
  const double shift = norm(sform.offset - qform.offset);
  const double negligible = 0.01 * grid.finest_spacing();
  const bool differ = shift > negligible || distance > negligible + quaternion_precision * diagonal;
  if (differ) warn(fmt::format("the sform and the qform disagree by up to {:.3g} mm; the sform is used", distance));
  return !differ;
}

/// Returns whether the two agree.
bool reconcile_pixdim(Grid& grid, const Vec3& pixdim) {
  bool differs = false;
  for (int axis = 0; axis < 3; ++axis) {
    const double mismatch = std::abs(pixdim[axis] / grid.spacing[axis] - 1);
    // ITK takes pixdim, and compares grids closely; the sform's lengths carry the rounding of its rotation.
    if (mismatch < 1e-5) grid.spacing[axis] = pixdim[axis];
    differs |= grid.size[axis] > 1 && !(mismatch < 1e-3);
  }
  return !differs;
}

/// Three floats cannot hold every rotation near 180 degrees.
bool qform_holds(const nifti_1_header& header, const mat44& matrix) {
  const mat44 qform = nifti_quatern_to_mat44(header.quatern_b, header.quatern_c, header.quatern_d, 0, 0, 0,
                                             header.pixdim[1], header.pixdim[2], header.pixdim[3], header.pixdim[0]);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 3; ++column) {
      if (std::abs(qform.m[row][column] - matrix.m[row][column]) > 1e-5 * header.pixdim[column + 1]) return false;
    }
  }
  return true;
}

}  // namespace

double millimetres_per_unit(const nifti_image& image) {
  return image.xyz_units == NIFTI_UNITS_METER ? 1e3 : image.xyz_units == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

void place_nifti(ImageHeader& header, const nifti_image& image, const nifti_1_header& stored, const Warn& warn) {
  const Size3 size = header.grid.size;
  const double unit = millimetres_per_unit(image);
  Vec3 pixdim = unit * Vec3(stored.pixdim[1], stored.pixdim[2], stored.pixdim[3]);
  const Affine sform = in_lps_millimetres(image.sto_xyz, unit);
  const Affine qform = in_lps_millimetres(image.qto_xyz, unit);
  if (image.sform_code > 0 && sform.linear != 0 * Mat3{}) {
    header.grid = place_stored_grid(size, sform);
    const bool pixdim_agrees = reconcile_pixdim(header.grid, pixdim);
    header.grid.form_codes = {stored.sform_code, std::max<short>(stored.qform_code, 0)};
    // An output's qform is its sform, and so cannot name the world of a qform that differs.
    if (image.qform_code > 0 && !compare_forms(header.grid, sform, qform, warn))
      header.grid.form_codes.qform = stored.sform_code;
    if (image.qform_code <= 0 && !pixdim_agrees) warn("pixdim disagrees with the sform's spacing; the sform is used");
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (is_length(pixdim[axis])) continue;
    pixdim[axis] = unit;
    if (size[axis] > 1) header.spacing_source = SpacingSource::none;
  }
  if (image.qform_code > 0) {
    // ITK has put zeros in place of NaN.
    if (!std::isfinite(stored.quatern_b + stored.quatern_c + stored.quatern_d + stored.qoffset_x + stored.qoffset_y +
                       stored.qoffset_z)) {
      throw FileFault("its qform is not finite");
    }
    if (image.sform_code > 0) warn("the sform is all zeros; the qform is used");
    header.grid = place_grid(size, qform);
    header.grid.form_codes = {0, stored.qform_code};
    reconcile_pixdim(header.grid, pixdim);
  } else {
    warn("has neither an sform nor a qform; as in ITK, its axes are taken as LPS and its origin as zero");
    header.grid = place_grid(size, {Mat3::diagonal(pixdim), {}});
  }
}

void set_forms(nifti_1_header& header, const Grid& grid) {
  const Affine ras = flip_ras_lps(grid.index_to_world());
  const std::array srows{header.srow_x, header.srow_y, header.srow_z};
  mat44 matrix{};
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      srows[row][column] = matrix.m[row][column] = column < 3 ? ras.linear[row][column] : ras.offset[row];
    }
    header.pixdim[row + 1] = grid.spacing[row];
  }
  nifti_mat44_to_quatern(matrix, &header.quatern_b, &header.quatern_c, &header.quatern_d, &header.qoffset_x,
                         &header.qoffset_y, &header.qoffset_z, nullptr, nullptr, nullptr, &header.pixdim[0]);
  header.sform_code = grid.form_codes.sform;
  header.qform_code = grid.form_codes.qform;
  if (header.sform_code == 0 && !qform_holds(header, matrix)) header.sform_code = header.qform_code;
  if (is_sheared(grid)) header.qform_code = 0;
}

}  // namespace voxflow
