#include "io/written_headers.h"

#include <fmt/format.h>
#include <nifti1_io.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "io/file_fault.h"
#include "io/placement.h"

namespace voxflow {
namespace {

constexpr bool big_endian = std::endian::native == std::endian::big;

/// With the fewest digits that read back exactly.
std::string joined(const Vec3& vector, std::string_view separator) {
  return fmt::to_string(fmt::join(vector.values, separator));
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
  header.sform_code = header.qform_code = NIFTI_XFORM_SCANNER_ANAT;
}

}  // namespace

std::string nifti_header(const Grid& grid, int channels) {
  constexpr int longest_axis = std::numeric_limits<short>::max();
  if (*std::max_element(grid.size.begin(), grid.size.end()) > longest_axis) {
    throw FileFault("NIfTI-1 holds at most {} voxels along an axis; use .mha or .nrrd", longest_axis);
  }
  const std::string no_extensions(4, '\0');
  nifti_1_header header{};
  header.sizeof_hdr = sizeof header;
  header.regular = 'r';
  const std::array dim{channels > 1 ? 5 : 3, grid.size[0], grid.size[1], grid.size[2], 1, channels, 1, 1};
  std::copy(dim.begin(), dim.end(), header.dim);
  std::fill_n(header.pixdim, dim.size(), 1.0F);
  header.intent_code = channels > 1 ? NIFTI_INTENT_VECTOR : NIFTI_INTENT_NONE;
  header.datatype = DT_FLOAT32;
  header.bitpix = 32;
  header.vox_offset = sizeof header + no_extensions.size();
  header.scl_slope = 1;
  header.xyzt_units = NIFTI_UNITS_MM;
  set_forms(header, grid);
  std::copy_n("n+1", sizeof header.magic, header.magic);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + no_extensions;
}

std::string metaimage_header(const Grid& grid, int channels) {
  const Mat3 axes = transpose(grid.direction);
  return fmt::format(
      "ObjectType = Image\nNDims = 3\nBinaryData = True\nBinaryDataByteOrderMSB = {}\nCompressedData = False\n"
      "TransformMatrix = {} {} {}\nOffset = {}\nElementSpacing = {}\nDimSize = {}\nElementNumberOfChannels = {}\n"
      "ElementType = MET_FLOAT\nElementDataFile = LOCAL\n",
      big_endian ? "True" : "False", joined(axes[0], " "), joined(axes[1], " "), joined(axes[2], " "),
      joined(grid.origin, " "), joined(grid.spacing, " "), fmt::join(grid.size, " "), channels);
}

std::string nrrd_header(const Grid& grid, int channels) {
  const Mat3 steps = transpose(grid.index_to_world().linear);
  const bool vectors = channels > 1;
  return fmt::format(
      "NRRD0004\ntype: float\ndimension: {}\nspace: left-posterior-superior\nsizes: {}{}\n"
      "space directions: {}({}) ({}) ({})\nkinds: {}domain domain domain\nendian: {}\nencoding: raw\n"
      "space origin: ({})\n\n",
      vectors ? 4 : 3, vectors ? fmt::format("{} ", channels) : "", fmt::join(grid.size, " "), vectors ? "none " : "",
      joined(steps[0], ","), joined(steps[1], ","), joined(steps[2], ","), vectors ? "vector " : "",
      big_endian ? "big" : "little", joined(grid.origin, ","));
}

}  // namespace voxflow
