#include "io/image/written_headers.h"

#include <fmt/format.h>
#include <nifti1_io.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

#include "io/files/file_fault.h"
#include "io/image/header_keys.h"
#include "io/image/nifti/nifti_intents.h"
#include "io/image/placement.h"

namespace voxflow {
namespace {

constexpr bool big_endian = std::endian::native == std::endian::big;

/// With the fewest digits that read back exactly.
std::string joined(const Vec3& vector, std::string_view separator) {
  return fmt::to_string(fmt::join(vector.values, separator));
}

/// Formats that must have a time step get 1 where it is not known.
double stated_time_step(const ImageLayout& layout) { return layout.time_step > 0 ? layout.time_step : 1; }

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
}

/// Of the channels' axis; empty if NRRD has no kind for the layout's quantity.
std::string_view nrrd_kind(const ImageLayout& layout, Quantity quantity) {
  static const std::map<int, std::string_view> tensors{{3, "2D-symmetric-matrix"},
                                                       {6, "3D-symmetric-matrix"},
                                                       {7, "3D-masked-symmetric-matrix"},
                                                       {9, "3D-matrix"},
                                                       {10, "3D-masked-matrix"}};
  if (layout.channels == 1 || quantity == Quantity::tensor_mrtrix) return "";
  if (is_tensor(quantity)) return tensors.contains(layout.channels) ? tensors.at(layout.channels) : "";
  if (quantity == Quantity::scalars) return "list";
  if (quantity == Quantity::unstated || itk_vector_quantity(layout) == Quantity::vector_lps) return "vector";
  return layout.channels == 2 ? "2-vector" : "3-vector";
}

std::string nrrd_vectors(const Mat3& columns) {
  const Mat3 rows = transpose(columns);
  return fmt::format("({}) ({}) ({})", joined(rows[0], ","), joined(rows[1], ","), joined(rows[2], ","));
}

}  // namespace

bool is_nifti_colour(const ImageLayout& layout) {
  return layout.type == PixelType::uint8 && layout.interleaved && (layout.channels == 3 || layout.channels == 4);
}

Quantity written_quantity(const ImageLayout& layout) {
  if (layout.tensor_rows != TensorRows::none && !is_tensor(layout.quantity)) return Quantity::tensor_lps;
  const bool is_plain_anyway = layout.quantity == Quantity::scalars && itk_vector_quantity(layout) == Quantity::scalars;
  return is_plain_anyway ? Quantity::unstated : layout.quantity;
}

std::string nifti_header(const ImageLayout& layout, NiftiIntent intent, std::string_view remark) {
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
  header.pixdim[4] = stated_time_step(layout);
  if (!intent.code) intent = intent_of(layout);
  header.intent_code = intent.code.value();
  header.intent_p1 = intent.parameter;
  remark.copy(header.descrip, sizeof header.descrip - 1);
  intent.name.copy(header.intent_name, sizeof header.intent_name - 1);
  header.datatype = types[static_cast<int>(layout.type)];
  if (is_nifti_colour(layout)) header.datatype = layout.channels == 3 ? DT_RGB24 : DT_RGBA32;
  header.bitpix = 8 * pixel_bytes(layout.type) * layout.channels / channels;
  header.vox_offset = sizeof header + no_extensions.size();
  header.scl_slope = 1;
  header.xyzt_units = NIFTI_UNITS_MM | (layout.frames > 1 && layout.time_step > 0 ? NIFTI_UNITS_SEC : 0);
  set_forms(header, grid);
  std::copy_n("n+1", sizeof header.magic, header.magic);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + no_extensions;
}

std::string metaimage_header(const ImageLayout& layout, std::string_view remark) {
  constexpr std::array types{"UCHAR", "CHAR",       "USHORT",    "SHORT", "UINT",
                             "INT",   "ULONG_LONG", "LONG_LONG", "FLOAT", "DOUBLE"};
  const Grid& grid = layout.grid;
  const auto in_time = [&](auto entry) { return layout.frames > 1 ? fmt::format(" {}", entry) : ""; };
  std::string matrix;
  for (const Vec3& axis : transpose(grid.direction).rows) matrix += " " + joined(axis, " ") + in_time(0);
  return fmt::format(
      "ObjectType = Image\n{}NDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = {}\nCompressedData = False\n"
      "TransformMatrix ={}{}\nOffset = {}{}\nElementSpacing = {}{}\nDimSize = {}{}\nElementNumberOfChannels = {}\n"
      "ElementType = MET_{}\n{}ElementDataFile = LOCAL\n",
      remark.empty() ? "" : fmt::format("Comment = {}\n", remark), layout.frames > 1 ? 4 : 3,
      big_endian ? "True" : "False", matrix, in_time("0 0 0 1"), joined(grid.origin, " "), in_time(0),
      joined(grid.spacing, " "), in_time(stated_time_step(layout)), fmt::join(grid.size, " "), in_time(layout.frames),
      layout.channels, types[static_cast<int>(layout.type)],
      header_keys(grid.form_codes, written_quantity(layout), " = "));
}

std::string nrrd_header(const ImageLayout& layout, std::string_view remark) {
  const Grid& grid = layout.grid;
  const auto all_axes = [&](auto of_channels, const std::string& of_space, auto of_frames) {
    return (layout.channels > 1 ? fmt::format("{} ", of_channels) : "") + of_space +
           (layout.frames > 1 ? fmt::format(" {}", of_frames) : "");
  };
  const std::string_view type = is_integer(layout.type)             ? name_of(layout.type)
                                : layout.type == PixelType::float32 ? "float"
                                                                    : "double";
  const Quantity quantity = written_quantity(layout);
  const std::string_view kind = nrrd_kind(layout, quantity);
  std::string header = fmt::format(
      "NRRD0004\ntype: {}\ndimension: {}\nspace: left-posterior-superior\nsizes: {}\nspace directions: {}\nkinds: {}\n",
      type, 3 + int{layout.channels > 1} + int{layout.frames > 1},
      all_axes(layout.channels, fmt::to_string(fmt::join(grid.size, " ")), layout.frames),
      all_axes("none", nrrd_vectors(grid.index_to_world().linear), "none"),
      all_axes(kind.empty() ? "list" : kind, "domain domain domain", "list"));
  if (const Mat3 frame = component_axes(quantity, grid) * layout.measurement_frame;
      !kind.empty() && (is_tensor(quantity) || frame != Mat3{})) {
    header += fmt::format("measurement frame: {}\n", nrrd_vectors(frame));
  }
  if (layout.frames > 1 && layout.time_step > 0) {
    header += fmt::format("spacings: {}\nunits: {}\n", all_axes("nan", "nan nan nan", layout.time_step),
                          all_axes(R"("")", R"("" "" "")", R"("s")"));
  }
  if (!remark.empty()) header += fmt::format("content: {}\n", remark);
  return header + fmt::format("endian: {}\nencoding: raw\nspace origin: ({})\n{}\n", big_endian ? "big" : "little",
                              joined(grid.origin, ","),
                              header_keys(grid.form_codes, kind.empty() ? quantity : Quantity::unstated, ":="));
}

}  // namespace voxflow
