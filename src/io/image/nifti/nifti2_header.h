#pragma once
// The layout that the NIfTI-2 standard gives. ITK ships only that of NIfTI-1, whose names these are.

#include <cstdint>

namespace voxflow {

#pragma pack(push, 1)
struct Nifti2Header {
  std::int32_t sizeof_hdr;
  char magic[8];
  std::int16_t datatype, bitpix;
  std::int64_t dim[8];
  double intent_p1, intent_p2, intent_p3;
  double pixdim[8];
  std::int64_t vox_offset;
  double scl_slope, scl_inter, cal_max, cal_min, slice_duration, toffset;
  std::int64_t slice_start, slice_end;
  char descrip[80], aux_file[24];
  std::int32_t qform_code, sform_code;
  double quatern_b, quatern_c, quatern_d, qoffset_x, qoffset_y, qoffset_z;
  double srow_x[4], srow_y[4], srow_z[4];
  std::int32_t slice_code, xyzt_units, intent_code;
  char intent_name[16], dim_info, unused_str[15];
};
#pragma pack(pop)
static_assert(sizeof(Nifti2Header) == 540);

}  // namespace voxflow
