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

bool is_nifti_colour(const ImageLayout& layout) {
  return layout.type == PixelType::uint8 && layout.interleaved && (layout.channels == 3 || layout.channels == 4);
}

std::string nifti_header(const ImageLayout& layout, const NiftiIntent& intent) {
  constexpr std::array types{DT_UINT8, DT_INT8,   DT_UINT16, DT_INT16,   DT_UINT32,
                             DT_INT32, DT_UINT64, DT_INT64,  DT_FLOAT32, DT_FLOAT64};
  const Grid& grid = layout.grid;
  const int channels = is_nifti_colour(layout) ? 1 : layout.channels;
  const int rank = channels > 1 ? 5 : layout.frames > 1 ? 4 : 3;
  const std::array dim{rank, grid.size[0], grid.size[1], grid.size[2], layout.frames, channels, 1, 1};
  constexpr int longest_axis = std::numeric_limits<short>::max();
  if (std::ranges::max(dim) > longest_axis) {
    throw FileFault("NIfTI-1 holds at most {} voxels along an axis; use .mha or .nrrd", longest_axis);
  }
  const std::string no_extensions(4, '\0');
  nifti_1_header header{};
  header.sizeof_hdr = sizeof header;
  header.regular = 'r';
  std::copy(dim.begin(), dim.end(), header.dim);
  std::fill_n(header.pixdim, dim.size(), 1.0F);
  header.pixdim[4] = layout.time_step;
  header.intent_code = intent.code.value_or(channels > 1 ? NIFTI_INTENT_VECTOR : NIFTI_INTENT_NONE);
  header.intent_p1 = intent.parameter;
  if (layout.tensor_rows != TensorRows::none) {
    header.intent_code = NIFTI_INTENT_SYMMATRIX;
    header.intent_p1 = 3;
  }
  intent.name.copy(header.intent_name, sizeof header.intent_name - 1);
  header.datatype = types[static_cast<int>(layout.type)];
  if (is_nifti_colour(layout)) header.datatype = layout.channels == 3 ? DT_RGB24 : DT_RGBA32;
  header.bitpix = 8 * pixel_bytes(layout.type) * layout.channels / channels;
  header.vox_offset = sizeof header + no_extensions.size();
  header.scl_slope = 1;
  header.xyzt_units = NIFTI_UNITS_MM | (layout.frames > 1 ? NIFTI_UNITS_SEC : 0);
  set_forms(header, grid);
  std::copy_n("n+1", sizeof header.magic, header.magic);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + no_extensions;
}

std::string metaimage_header(const ImageLayout& layout) {
  constexpr std::array types{"UCHAR", "CHAR",       "USHORT",    "SHORT", "UINT",
                             "INT",   "ULONG_LONG", "LONG_LONG", "FLOAT", "DOUBLE"};
  const Grid& grid = layout.grid;
  const auto in_time = [&](auto entry) { return layout.frames > 1 ? fmt::format(" {}", entry) : ""; };
  std::string matrix;
  for (const Vec3& axis : transpose(grid.direction).rows) matrix += " " + joined(axis, " ") + in_time(0);
  return fmt::format(
      "ObjectType = Image\nNDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = {}\nCompressedData = False\n"
      "TransformMatrix ={}{}\nOffset = {}{}\nElementSpacing = {}{}\nDimSize = {}{}\nElementNumberOfChannels = {}\n"
      "ElementType = MET_{}\nElementDataFile = LOCAL\n",
      layout.frames > 1 ? 4 : 3, big_endian ? "True" : "False", matrix, in_time("0 0 0 1"), joined(grid.origin, " "),
      in_time(0), joined(grid.spacing, " "), in_time(layout.time_step), fmt::join(grid.size, " "),
      in_time(layout.frames), layout.channels, types[static_cast<int>(layout.type)]);
}

std::string nrrd_header(const ImageLayout& layout) {
  const Grid& grid = layout.grid;
  const Mat3 steps = transpose(grid.index_to_world().linear);
  const auto all_axes = [&](auto of_channels, const std::string& of_space, auto of_frames) {
    return (layout.channels > 1 ? fmt::format("{} ", of_channels) : "") + of_space +
           (layout.frames > 1 ? fmt::format(" {}", of_frames) : "");
  };
  const std::string_view type = is_integer(layout.type)             ? name_of(layout.type)
                                : layout.type == PixelType::float32 ? "float"
                                                                    : "double";
  const bool is_tensor = layout.tensor_rows != TensorRows::none;
  return fmt::format(
      "NRRD0004\ntype: {}\ndimension: {}\nspace: left-posterior-superior\nsizes: {}\nspace directions: {}\nkinds: {}\n"
      "{}{}endian: {}\nencoding: raw\nspace origin: ({})\n\n",
      type, 3 + int{layout.channels > 1} + int{layout.frames > 1},
      all_axes(layout.channels, fmt::to_string(fmt::join(grid.size, " ")), layout.frames),
      all_axes("none",
               fmt::format("({}) ({}) ({})", joined(steps[0], ","), joined(steps[1], ","), joined(steps[2], ",")),
               "none"),
      all_axes(is_tensor ? "3D-symmetric-matrix" : "vector", "domain domain domain", "list"),
      is_tensor ? "measurement frame: (1,0,0) (0,1,0) (0,0,1)\n" : "",
      layout.frames > 1 ? fmt::format("spacings: {}\n", all_axes("nan", "nan nan nan", layout.time_step)) : "",
      big_endian ? "big" : "little", joined(grid.origin, ","));
}

}  // namespace voxflow
