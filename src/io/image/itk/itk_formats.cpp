#include "io/image/itk/itk_formats.h"

#include <algorithm>
#include <utility>

#include "io/files/file_fault.h"
#include "io/image/formats.h"
#include "io/image/itk/itk_lengths.h"
#include "io/image/itk/itk_tasks.h"
#include "io/image/placement.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

/// Empty for other endings, where the content decides. ITK's own choice would go by the letter case.
std::string itk_reader_for(const std::filesystem::path& path) {
  static const std::map<std::string, std::string> readers{
      {".mnc", "MINC"},  {".mnc2", "MINC"},    {".mnc.gz", "MINC"}, {".mrc", "MRC"},      {".rec", "MRC"},
      {".gipl", "Gipl"}, {".gipl.gz", "Gipl"}, {".vtk", "VTK"},     {".png", "PNG"},      {".jpg", "JPEG"},
      {".jpeg", "JPEG"}, {".h5", "HDF5"},      {".hdf5", "HDF5"},   {".hdf", "HDF5"},     {".he5", "HDF5"},
      {".hd5", "HDF5"},  {".bmp", "BMP"},      {".pic", "BioRad"},  {".jp2", "JPEG2000"}, {".j2k", "JPEG2000"}};
  const auto found = readers.find(extension_of(path));
  return found == readers.end() ? "" : found->second + "ImageIO";
}

PixelType itk_pixel_type(const ItkHeader& itk) {
  if (itk.pixel == "complex") throw FileFault("holds complex numbers; save their magnitude");
  if (itk.component == "float") return PixelType::float32;
  if (itk.component == "double") return PixelType::float64;
  const auto type = parse_pixel_type(
      fmt::format("{}int{}", itk.component.starts_with("unsigned") ? "u" : "", 8 * itk.component_bytes));
  if (!type) throw FileFault("has values of the type {}, which is not supported", itk.component);
  return *type;
}

std::string itk_note(const ItkHeader& itk, const std::string& key) {
  const auto found = itk.notes.find(key);
  return found == itk.notes.end() ? "" : found->second;
}

/// MINC's world is RAS, but ITK 5 converts nothing, either way. Unlike ITK, MINC's own tools leave a history.
bool lies_in_ras(const ItkHeader& itk) { return itk.reader == "MINCImageIO" && !itk_note(itk, "history").empty(); }

/// ITK gives a MINC file's frames as the components of its voxels.
bool has_frames_in_voxels(const ItkHeader& itk) {
  return itk.reader == "MINCImageIO" && itk_note(itk, "dimension_order").find('T') != std::string::npos;
}

Grid itk_grid(const ItkHeader& itk) {
  const std::size_t rank = std::min<std::size_t>(itk.size.size(), 3);
  Size3 size{1, 1, 1};
  Affine map;
  for (int axis = 0; std::cmp_less(axis, rank); ++axis) {
    size[axis] = checked_extent(itk.size[axis]);
    map.offset[axis] = itk.origin[axis];
    for (int world = 0; std::cmp_less(world, std::min(rank, itk.axes[axis].size())); ++world)
      map.linear[world][axis] = itk.spacing[axis] * itk.axes[axis][world];
  }
  return place_stored_grid(size, lies_in_ras(itk) ? flip_ras_lps(map) : map);
}

ImageHeader describe_itk(const ItkHeader& itk) {
  if (itk.size.size() > 4 && std::any_of(itk.size.begin() + 4, itk.size.end(), [](double size) { return size > 1; }))
    throw FileFault("has more than four dimensions");
  ImageHeader header;
  header.grid = itk_grid(itk);
  header.type = itk_pixel_type(itk);
  header.channels = checked_extent(itk.components);
  if (itk.size.size() > 3) {
    header.frames = checked_extent(itk.size[3]);
    header.time_step = std::abs(itk.spacing[3]);
  }
  if (has_frames_in_voxels(itk)) {
    header.frames = std::exchange(header.channels, 1);
    header.time_step = std::abs(to_number(itk_note(itk, "tstep")).value_or(0));
  }
  header.states_colour = itk.pixel == "rgb" || itk.pixel == "rgba";
  if (header.channels > 1 && (header.states_colour || is_integer(header.type))) header.quantity = Quantity::scalars;
  if (lies_in_ras(itk)) header.set_vectors({{Convention::ras, Convention::itk}, "vectors of MINC's tools"});
  // A picture's resolution is often a printer's.
  for (const std::string_view picture : {"PNGImageIO", "JPEGImageIO", "JPEG2000ImageIO", "BMPImageIO"}) {
    if (itk.reader == picture)
      header.spacing_source = header.grid.spacing == Vec3(1, 1, 1) ? SpacingSource::none : SpacingSource::remark;
  }
  return header;
}

Bytes load_with_itk(const std::filesystem::path& path, const ItkHeader& itk, const ImageHeader& header) {
  std::vector<std::byte> stored = read_itk_voxels(path, itk.reader, header.bytes());
  Bytes voxels(stored.size());
  const std::size_t parts = has_frames_in_voxels(itk) ? header.frames : 1;
  const std::size_t count = header.values() / parts;
  for (std::size_t part = 0; part < parts; ++part) {
    copy_pixels({stored.data() + part * pixel_bytes(header.type), header.type, parts},
                Pixels{voxels.data(), header.type}.from(part * count), count);
  }
  return voxels;
}

}  // namespace

bool has_itk_ending(const std::filesystem::path& path) { return !itk_reader_for(path).empty(); }

std::optional<ImageFile> open_with_itk(const std::filesystem::path& path) {
  const std::optional<ItkHeader> itk = read_itk_header(path, itk_reader_for(path));
  if (!itk) return std::nullopt;
  const ImageHeader header = describe_itk(*itk);
  header.bytes();  // Refuses one past the limits.
  require_whole_file(path, itk->reader, header);
  return ImageFile{header, [path, stated = *itk, header] { return load_with_itk(path, stated, header); }};
}

}  // namespace voxflow
