#include "io/image/nifti/nifti.h"

#include <nifti1_io.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <map>
#include <memory>

#include "io/files/file_fault.h"
#include "io/files/gzip.h"
#include "io/image/formats.h"
#include "io/image/nifti/nifti2_header.h"
#include "io/image/nifti/nifti_geometry.h"
#include "io/image/nifti/nifti_intents.h"
#include "io/image/voxel_block.h"
#include "io/text/text.h"
#include "io/text/time_units.h"

// ITK's NIfTI library gets the header as bytes: given a name, it may open a twin file, and it pads short data.

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// In the order of PixelType.
constexpr std::array nifti_types{DT_UINT8, DT_INT8,   DT_UINT16, DT_INT16,   DT_UINT32,
                                 DT_INT32, DT_UINT64, DT_INT64,  DT_FLOAT32, DT_FLOAT64};

template <typename Stored>
Stored stored_at(const Bytes& start) {
  Stored stored;
  if (start.size() < sizeof stored) throw FileFault("is truncated within its header");
  std::memcpy(&stored, start.data(), sizeof stored);
  return stored;
}

/// ITK does not know NIfTI-2, which has the same fields in greater widths.
nifti_1_header narrowed(const Nifti2Header& wide, bool swapped) {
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
  if (const auto scalar = std::ranges::find(nifti_types, datatype); scalar != nifti_types.end()) {
    header.type = static_cast<PixelType>(scalar - nifti_types.begin());
    header.interleaved = false;
  } else if ((datatype == DT_RGB24 || datatype == DT_RGBA32) && header.channels == 1) {
    header.type = PixelType::uint8;
    header.channels = datatype == DT_RGB24 ? 3 : 4;
    header.quantity = Quantity::scalars;
    header.states_colour = true;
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

/// The .img of a .hdr, or the .hdr of an .img.
fs::path nifti_partner(const fs::path& path) {
  static const std::map<std::string, std::string> partners{
      {".hdr", ".img"}, {".img", ".hdr"}, {".HDR", ".IMG"}, {".IMG", ".HDR"}};
  const std::string extension = path.extension().string();
  if (lowered(extension) == ".gz") return nifti_partner(path.parent_path() / path.stem()) += extension;
  const auto partner = partners.find(extension);
  if (partner == partners.end()) throw FileFault("is half of a NIfTI pair, whose names must end in .hdr and .img");
  return fs::path(path).replace_extension(partner->second);
}

}  // namespace

ImageFile open_nifti(const fs::path& path, const Warn& warn) {
  const InputFile file(path);
  const Bytes start = is_gzip(file) ? inflate_start(file, sizeof(Nifti2Header)) : file.read(0, sizeof(Nifti2Header));
  auto header_size = stored_at<std::uint32_t>(start);
  const bool swapped = header_size > sizeof(Nifti2Header);
  if (swapped) nifti_swap_4bytes(1, &header_size);
  const bool is_wide = header_size == sizeof(Nifti2Header);
  if (!is_wide && header_size != sizeof(nifti_1_header)) throw FileFault("does not start with a NIfTI header");
  nifti_1_header stored =
      is_wide ? narrowed(stored_at<Nifti2Header>(start), swapped) : stored_at<nifti_1_header>(start);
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
                           .compressed = is_pair ? lowered(path.extension()) == ".gz" : is_gzip(file),
                           .skip = std::max(static_cast<std::size_t>(offset), least_offset),
                           .byte_order = swapped ? other_order : std::endian::native},
                          warn);
}

std::optional<ImageFile> open_nifti_or_pair(const fs::path& path, const Warn& warn) {
  if (!extension_of(path).starts_with(".img")) return open_nifti(path, warn);
  const fs::path header = nifti_partner(path);
  if (!fs::exists(header)) return std::nullopt;
  return naming_member(header, [&] { return open_nifti(header, warn); });
}

fs::path nifti_other_file(const fs::path& path) { return has_nifti_name(path) ? path : nifti_partner(path); }

bool has_nifti_name(const fs::path& path) { return extension_of(path) == ".nii" || extension_of(path) == ".nii.gz"; }

fs::path nifti_twin(fs::path name) {
  const std::string extension = extension_of(name);
  if (extension == ".nii.gz") return name.replace_extension();
  if (extension != ".nii") return {};
  return name += name.extension() == ".NII" ? ".GZ" : ".gz";
}

std::string nifti_header(const WrittenImage& image) {
  const Grid& grid = image.grid;
  const int channels = is_nifti_colour(image) ? 1 : image.channels;
  const int rank = channels > 1 ? 5 : image.frames > 1 ? 4 : 3;
  const std::array dim{rank, grid.size[0], grid.size[1], grid.size[2], image.frames, channels, 1, 1};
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
  header.pixdim[4] = image.stated_time_step();
  const NiftiIntent intent = image.intent.code ? image.intent : intent_of(image);
  header.intent_code = intent.code.value();
  header.intent_p1 = intent.parameter;
  image.remark.copy(header.descrip, sizeof header.descrip - 1);
  intent.name.copy(header.intent_name, sizeof header.intent_name - 1);
  header.datatype = nifti_types[static_cast<int>(image.type)];
  if (is_nifti_colour(image)) header.datatype = image.channels == 3 ? DT_RGB24 : DT_RGBA32;
  header.bitpix = 8 * pixel_bytes(image.type) * image.channels / channels;
  header.vox_offset = sizeof header + no_extensions.size();
  header.scl_slope = 1;
  header.xyzt_units = NIFTI_UNITS_MM | (image.frames > 1 && image.time_step > 0 ? NIFTI_UNITS_SEC : 0);
  set_forms(header, grid);
  std::copy_n("n+1", sizeof header.magic, header.magic);
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + no_extensions;
}

void write_nifti(const Descriptor& file, const WrittenImage& image) {
  const std::string header = nifti_header(image);
  std::vector<ByteSpan> parts{bytes_of(header)};
  std::vector<Image> copies;  // Of the volumes that had to be rearranged.
  const TensorRows rows = image.tensor_rows == TensorRows::none ? TensorRows::none : TensorRows::lower;
  if (is_nifti_colour(image)) parts.push_back(bytes_of(image.volume(0, 0), image.values()));
  for (int channel = 0; !is_nifti_colour(image) && channel < image.channels; ++channel) {
    for (int frame = 0; frame < image.frames; ++frame) {
      Pixels volume = image.volume(frame, stored_channel(rows, channel));
      if (volume.stride > 1) {
        copies.push_back(allocate_image({image.grid, image.type}));
        copy_pixels(volume, copies.back().volume(), image.grid.voxels());
        volume = copies.back().volume();
      }
      parts.push_back(bytes_of(volume, image.grid.voxels()));
    }
  }
  if (image.file_name.ends_with(".gz")) return write_gzip(file, parts);
  for (const ByteSpan part : parts) file.write(part);
}

}  // namespace voxflow
