#include "io/nifti.h"

#include <nifti/nifti2.h>
#include <nifti1.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "io/file_fault.h"
#include "io/gzip.h"
#include "io/nifti_geometry.h"
#include "io/text.h"
#include "io/voxel_block.h"

namespace voxflow {
namespace {

/// Gives the numbers of a header that was written in either byte order.
struct NumberReader {
  bool swapped;

  template <typename Number>
  Number operator()(Number stored) const {
    auto bytes = std::bit_cast<std::array<std::byte, sizeof stored>>(stored);
    if (swapped) std::reverse(bytes.begin(), bytes.end());
    return std::bit_cast<Number>(bytes);
  }
};

void set_pixel_type(ImageHeader& header, int datatype) {
  static const std::map<int, PixelType> scalars{{DT_UINT8, PixelType::uint8},     {DT_INT8, PixelType::int8},
                                                {DT_UINT16, PixelType::uint16},   {DT_INT16, PixelType::int16},
                                                {DT_UINT32, PixelType::uint32},   {DT_INT32, PixelType::int32},
                                                {DT_UINT64, PixelType::uint64},   {DT_INT64, PixelType::int64},
                                                {DT_FLOAT32, PixelType::float32}, {DT_FLOAT64, PixelType::float64}};
  if (const auto scalar = scalars.find(datatype); scalar != scalars.end()) {
    header.type = scalar->second;
    header.interleaved = false;
  } else if ((datatype == DT_RGB24 || datatype == DT_RGBA32) && header.channels == 1) {
    header.type = PixelType::uint8;
    header.channels = datatype == DT_RGB24 ? 3 : 4;
  } else if (datatype == DT_COMPLEX64 || datatype == DT_COMPLEX128 || datatype == DT_COMPLEX256) {
    throw FileFault("holds complex numbers; save their magnitude");
  } else {
    throw FileFault("has NIfTI data type {}, which is not supported", datatype);
  }
}

std::string foreign_vectors(int intent, std::string_view intent_name, double unit) {
  constexpr int first_fsl_intent = 2006;
  constexpr int last_fsl_intent = 2018;
  if (intent_name.starts_with("NREG_TRANS")) return "a NiftyReg transformation";
  if (intent == NIFTI_INTENT_DISPVECT) return "RAS displacements (intent 1006), as 3D Slicer writes them";
  if (intent >= first_fsl_intent && intent <= last_fsl_intent) return fmt::format("an FSL warp (intent {})", intent);
  if (intent != NIFTI_INTENT_VECTOR) return fmt::format("values of no stated convention (intent {}, not 1007)", intent);
  return unit == 1 ? "" : "vectors on a grid that is not in millimetres";
}

double millimetres_per_unit(int xyzt_units) {
  const int unit = XYZT_TO_SPACE(xyzt_units);
  return unit == NIFTI_UNITS_METER ? 1e3 : unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

template <typename Stored>
NiftiGeometry geometry_of(const Stored& stored, NumberReader number) {
  NiftiGeometry geometry;
  geometry.millimetres_per_unit = millimetres_per_unit(number(stored.xyzt_units));
  geometry.has_sform = number(stored.sform_code) > 0;
  geometry.has_qform = number(stored.qform_code) > 0;
  geometry.qfac = number(stored.pixdim[0]);
  geometry.quaternion = {number(stored.quatern_b), number(stored.quatern_c), number(stored.quatern_d)};
  geometry.qoffset = {number(stored.qoffset_x), number(stored.qoffset_y), number(stored.qoffset_z)};
  const auto srow = [&](int at) {
    return Vec3(number(stored.srow_x[at]), number(stored.srow_y[at]), number(stored.srow_z[at]));
  };
  geometry.sform = {Mat3::from_columns(srow(0), srow(1), srow(2)), srow(3)};
  geometry.pixdim = {number(stored.pixdim[1]), number(stored.pixdim[2]), number(stored.pixdim[3])};
  return geometry;
}

/// The two versions have the same fields, in other widths and places.
template <typename Stored>
ImageFile open_version(const std::filesystem::path& path, const Bytes& start, NumberReader number, const Warn& warn) {
  Stored stored;
  if (start.size() < sizeof stored) throw FileFault("is truncated within its header");
  std::memcpy(&stored, start.data(), sizeof stored);
  const std::string_view magic(stored.magic, 2);
  const bool is_pair = magic == "ni";
  if (magic != "n+" && !is_pair)
    throw FileFault("is Analyze 7.5, which does not say left from right; convert it to NIfTI");

  const std::int64_t rank = number(stored.dim[0]);
  if (rank < 1 || rank > 7) throw FileFault("its header claims {} dimensions", rank);
  const auto extent = [&](int axis) { return axis <= rank ? checked_extent(number(stored.dim[axis])) : 1; };
  if (extent(6) > 1 || extent(7) > 1) throw FileFault("has more than five dimensions");

  ImageHeader header;
  header.frames = extent(4);
  header.channels = extent(5);
  set_pixel_type(header, number(stored.datatype));
  const NiftiGeometry geometry = geometry_of(stored, number);
  place_nifti(header, {extent(1), extent(2), extent(3)}, geometry, warn);
  header.foreign_vectors = foreign_vectors(number(stored.intent_code), {stored.intent_name, sizeof stored.intent_name},
                                           geometry.millimetres_per_unit);
  // The standard: a slope of zero means no scaling at all. nibabel writes NaN for that.
  if (const double slope = number(stored.scl_slope); std::isfinite(slope) && slope != 0) {
    const double intercept = number(stored.scl_inter);
    header.slope = slope;
    header.intercept = std::isfinite(intercept) ? intercept : 0;
  }

  const double offset = number(stored.vox_offset);
  constexpr double max_offset = 1e12;
  if (!(offset >= 0 && offset < max_offset)) throw FileFault("its header puts the voxels at byte {}", offset);
  constexpr std::size_t extension_flag_bytes = 4;
  const std::size_t least_offset = is_pair ? 0 : sizeof stored + extension_flag_bytes;
  const Bytes file = is_pair ? read_data_file(nifti_partner(path)) : Bytes::of_file(path);
  constexpr auto other_order = std::endian::native == std::endian::little ? std::endian::big : std::endian::little;
  return open_voxel_block(header,
                          {.stored = file,
                           .compressed = is_pair ? lower_case(path.extension().string()) == ".gz" : is_gzip(file),
                           .skip = std::max(static_cast<std::size_t>(offset), least_offset),
                           .byte_order = number.swapped ? other_order : std::endian::native},
                          warn);
}

}  // namespace

ImageFile open_nifti(const std::filesystem::path& path, const Warn& warn) {
  const Bytes file = Bytes::of_file(path);
  const Bytes start = is_gzip(file) ? inflate_start(file, sizeof(nifti_2_header)) : file;
  std::uint32_t header_size = 0;
  if (start.size() < sizeof header_size) throw FileFault("is truncated within its header");
  std::memcpy(&header_size, start.data(), sizeof header_size);
  for (const NumberReader number : {NumberReader{false}, NumberReader{true}}) {
    if (number(header_size) == sizeof(nifti_1_header)) return open_version<nifti_1_header>(path, start, number, warn);
    if (number(header_size) == sizeof(nifti_2_header)) return open_version<nifti_2_header>(path, start, number, warn);
  }
  throw FileFault("does not start with a NIfTI header");
}

std::filesystem::path nifti_partner(const std::filesystem::path& path) {
  static const std::map<std::string, std::string> partners{
      {".hdr", ".img"}, {".img", ".hdr"}, {".HDR", ".IMG"}, {".IMG", ".HDR"}};
  const std::string extension = path.extension().string();
  if (lower_case(extension) == ".gz") return nifti_partner(path.parent_path() / path.stem()) += extension;
  const auto partner = partners.find(extension);
  if (partner == partners.end()) throw FileFault("is half of a NIfTI pair, whose names must end in .hdr and .img");
  return std::filesystem::path(path).replace_extension(partner->second);
}

}  // namespace voxflow
