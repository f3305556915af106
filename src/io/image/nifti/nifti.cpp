#include "io/image/nifti/nifti.h"

#include <nifti/nifti2.h>
#include <nifti1_io.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <memory>

#include "io/files/file_fault.h"
#include "io/files/gzip.h"
#include "io/image/nifti/nifti_geometry.h"
#include "io/image/nifti/nifti_intents.h"
#include "io/image/voxel_block.h"
#include "io/text/text.h"
#include "io/text/time_units.h"

// ITK's NIfTI library gets the header as bytes: given a name, it may open a twin file, and it pads short data.

namespace voxflow {
namespace {

template <typename Stored>
Stored stored_at(const Bytes& start) {
  Stored stored;
  if (start.size() < sizeof stored) throw FileFault("is truncated within its header");
  std::memcpy(&stored, start.data(), sizeof stored);
  return stored;
}

/// ITK does not know NIfTI-2, which has the same fields in greater widths.
nifti_1_header narrowed(const nifti_2_header& wide, bool swapped) {
  nifti_1_header header{};
  header.sizeof_hdr = sizeof header;
  const auto copy = [&]<typename Narrow>(Narrow& to, auto from) {
    if (swapped) nifti_swap_Nbytes(1, sizeof from, &from);
    to = static_cast<Narrow>(from);
    if (std::is_same_v<Narrow, short> && to != from) {
      throw FileFault("its NIfTI-2 header holds the size or code {}; the limit is 32767", from);
    }
  };
  for (int at = 0; at < 8; ++at) {
    if (at <= header.dim[0]) copy(header.dim[at], wide.dim[at]);
    copy(header.pixdim[at], wide.pixdim[at]);
  }
  for (int at = 0; at < 4; ++at) {
    copy(header.srow_x[at], wide.srow_x[at]);
    copy(header.srow_y[at], wide.srow_y[at]);
    copy(header.srow_z[at], wide.srow_z[at]);
  }
  copy(header.sform_code, wide.sform_code);
  copy(header.qform_code, wide.qform_code);
  copy(header.quatern_b, wide.quatern_b);
  copy(header.quatern_c, wide.quatern_c);
  copy(header.quatern_d, wide.quatern_d);
  copy(header.qoffset_x, wide.qoffset_x);
  copy(header.qoffset_y, wide.qoffset_y);
  copy(header.qoffset_z, wide.qoffset_z);
  copy(header.xyzt_units, wide.xyzt_units);
  copy(header.datatype, wide.datatype);
  copy(header.scl_slope, wide.scl_slope);
  copy(header.scl_inter, wide.scl_inter);
  copy(header.vox_offset, wide.vox_offset);
  copy(header.intent_code, wide.intent_code);
  copy(header.intent_p1, wide.intent_p1);
  std::copy_n(wide.intent_name, sizeof header.intent_name, header.intent_name);
  std::copy_n(wide.descrip, sizeof header.descrip, header.descrip);
  std::copy_n(wide.magic, sizeof header.magic, header.magic);
  return header;
}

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
    header.quantity = Quantity::scalars;
  } else if (datatype == DT_COMPLEX64 || datatype == DT_COMPLEX128 || datatype == DT_COMPLEX256) {
    throw FileFault("holds complex numbers; save their magnitude");
  } else {
    throw FileFault("has NIfTI data type {}, which is not supported", datatype);
  }
}

ImageHeader describe(const nifti_1_header& stored, const Warn& warn) {
  // Checked first, since ITK takes a bad size as 1, and reports a bad type only on stderr.
  const int rank = stored.dim[0];
  if (rank < 1 || rank > 7) throw FileFault("its header claims {} dimensions", rank);
  const auto extent = [&](int axis) { return axis <= rank ? checked_extent(stored.dim[axis]) : 1; };
  if (extent(6) > 1 || extent(7) > 1) throw FileFault("has more than five dimensions");
  ImageHeader header;
  header.grid.size = {extent(1), extent(2), extent(3)};
  header.frames = extent(4);
  header.channels = extent(5);
  set_pixel_type(header, stored.datatype);

  // The sign of a spacing means nothing in NIfTI; ITK would take a negative one as 1.
  nifti_1_header unsigned_spacing = stored;
  for (float& spacing : std::span(unsigned_spacing.pixdim).subspan(1)) spacing = std::abs(spacing);
  const std::unique_ptr<nifti_image, void (*)(nifti_image*)> image(nifti_convert_nhdr2nim(unsigned_spacing, nullptr),
                                                                   nifti_image_free);
  if (!image) throw FileFault("its NIfTI header is damaged");
  place_nifti(header, *image, unsigned_spacing, warn);
  if (header.frames > 1) {
    const char* unit = image->time_units == NIFTI_UNITS_UNKNOWN ? "" : nifti_units_string(image->time_units);
    const double step = unsigned_spacing.pixdim[4];
    header.time_step = std::isfinite(step) ? time_step_in_seconds(step, unit, warn) : 0;
  }
  header.is_oriented = image->sform_code > 0 || image->qform_code > 0;
  header.pixdim = Vec3(unsigned_spacing.pixdim[1], unsigned_spacing.pixdim[2], unsigned_spacing.pixdim[3]);
  header.remark = image->descrip;
  // The standard: colours are never scaled, and a slope of zero means no scaling. ITK has turned NaN into zero.
  const bool is_colour = stored.datatype == DT_RGB24 || stored.datatype == DT_RGBA32;
  if (image->scl_slope != 0 && !is_colour) {
    header.slope = image->scl_slope;
    header.intercept = image->scl_inter;
  }
  const NiftiIntent intent{image->intent_code, image->intent_name, image->intent_p1};
  header.set_vectors(meaning_of(intent));
  if (!is_colour) read_quantity(intent, header);
  if (header.foreign_vectors.empty() && millimetres_per_unit(*image) != 1) {
    header.foreign_vectors = "vectors on a grid that is not in millimetres";
  }
  return header;
}

}  // namespace

ImageFile open_nifti(const std::filesystem::path& path, const Warn& warn) {
  const InputFile file(path);
  const Bytes start =
      is_gzip(file) ? inflate_start(file, sizeof(nifti_2_header)) : file.read(0, sizeof(nifti_2_header));
  auto header_size = stored_at<std::uint32_t>(start);
  const bool swapped = header_size > sizeof(nifti_2_header);
  if (swapped) nifti_swap_4bytes(1, &header_size);
  const bool is_wide = header_size == sizeof(nifti_2_header);
  if (!is_wide && header_size != sizeof(nifti_1_header)) throw FileFault("does not start with a NIfTI header");
  nifti_1_header stored =
      is_wide ? narrowed(stored_at<nifti_2_header>(start), swapped) : stored_at<nifti_1_header>(start);
  if (NIFTI_VERSION(stored) == 0)
    throw FileFault("is Analyze 7.5, which does not say left from right; convert it to NIfTI");
  if (swapped && !is_wide) swap_nifti_header(&stored, 1);
  const ImageHeader header = describe(stored, warn);

  const double offset = stored.vox_offset;
  constexpr double max_offset = 1e12;
  if (!(offset >= 0 && offset < max_offset)) throw FileFault("its header puts the voxels at byte {}", offset);
  constexpr std::size_t extension_flag_bytes = 4;
  const bool is_pair = !NIFTI_ONEFILE(stored);
  const std::size_t least_offset = is_pair ? 0 : header_size + extension_flag_bytes;
  constexpr auto other_order = std::endian::native == std::endian::little ? std::endian::big : std::endian::little;
  return open_voxel_block(header,
                          {.stored = is_pair ? open_data_file(nifti_partner(path)) : file,
                           .compressed = is_pair ? lower_case(path.extension().string()) == ".gz" : is_gzip(file),
                           .skip = std::max(static_cast<std::size_t>(offset), least_offset),
                           .byte_order = swapped ? other_order : std::endian::native},
                          warn);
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
