#include "io/metaimage.h"

#include <metaImage.h>

#include <fstream>
#include <map>
#include <mutex>

#include "io/file_fault.h"
#include "io/placement.h"
#include "io/text.h"
#include "io/voxel_block.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// Returns the header's length in bytes.
std::size_t parse_header(const fs::path& path, MetaImage& image) {
  // MetaIO complains on stderr before it fails, so the usual faults are caught first.
  constexpr std::size_t longest_header = 16 << 20;
  if (Bytes::of_file(path).part(0, longest_header).text().find("ElementDataFile") == std::string_view::npos) {
    throw FileFault("is not MetaImage, or is truncated within its header: it has no ElementDataFile line");
  }
  static std::mutex parser_globals;
  const std::lock_guard lock(parser_globals);
  std::ifstream stream(path, std::ios::binary);
  if (!image.ReadStream(0, &stream, false)) throw FileFault("its MetaImage header is damaged");
  stream.clear();
  return stream.tellg();
}

fs::path data_file(const fs::path& path, const MetaImage& image) {
  const std::string_view name = trimmed(image.ElementDataFileName());
  if (name.starts_with("LIST") || (name.find('%') != std::string_view::npos && !exists(path.parent_path() / name))) {
    throw FileFault("spreads its voxels over a list of files, which is not supported; save it as one .mha file");
  }
  return lower_case(name) == "local" ? path : path.parent_path() / name;
}

PixelType pixel_type(MET_ValueEnumType type) {
  // MetaIO's long has 32 bits.
  static const std::map<MET_ValueEnumType, PixelType> types{
      {MET_UCHAR, PixelType::uint8},     {MET_CHAR, PixelType::int8},           {MET_USHORT, PixelType::uint16},
      {MET_SHORT, PixelType::int16},     {MET_UINT, PixelType::uint32},         {MET_INT, PixelType::int32},
      {MET_ULONG, PixelType::uint32},    {MET_LONG, PixelType::int32},          {MET_ULONG_LONG, PixelType::uint64},
      {MET_LONG_LONG, PixelType::int64}, {MET_FLOAT, PixelType::float32},       {MET_FLOAT_ARRAY, PixelType::float32},
      {MET_DOUBLE, PixelType::float64},  {MET_DOUBLE_ARRAY, PixelType::float64}};
  const auto found = types.find(type);
  if (found == types.end()) throw FileFault("its ElementType is not a type of number");
  return found->second;
}

ImageHeader describe(const MetaImage& image) {
  const int rank = image.NDims();
  if (rank < 2 || rank > 4) throw FileFault("has {} dimensions, not 2, 3 or 4", rank);
  const int spatial_rank = std::min(rank, 3);
  Size3 size{1, 1, 1};
  Mat3 axes;
  Vec3 origin;
  for (int axis = 0; axis < spatial_rank; ++axis) {
    size[axis] = checked_extent(image.DimSize(axis));
    origin[axis] = image.Offset(axis);
    for (int world = 0; world < spatial_rank; ++world) {
      axes[axis][world] = image.ElementSpacing(axis) * image.TransformMatrix()[axis * rank + world];
    }
  }
  const double stated_unit = millimetres_per(image.DistanceUnitsName());
  const double unit = stated_unit == 0 ? 1 : stated_unit;

  ImageHeader header;
  header.grid = place_grid(size, scaled(unit, {transpose(axes), origin}));
  header.type = pixel_type(image.ElementType());
  header.frames = rank == 4 ? checked_extent(image.DimSize(3)) : 1;
  header.channels = checked_extent(image.ElementNumberOfChannels());
  if (unit != 1) header.foreign_vectors = "vectors on a grid that is not in millimetres";
  return header;
}

}  // namespace

ImageFile open_metaimage(const fs::path& path, const Warn& warn) {
  MetaImage image;
  const std::size_t header_length = parse_header(path, image);
  const ImageHeader header = describe(image);
  if (!image.BinaryData()) throw FileFault("holds its voxels as text, which is not supported; save it as binary");

  const fs::path data = data_file(path, image);
  Bytes stored = data == path ? Bytes::of_file(path) : read_data_file(data);
  std::size_t start = data == path ? header_length : 0;
  if (image.HeaderSize() > 0) {
    start = image.HeaderSize();
  } else if (image.HeaderSize() == -1 && !image.CompressedData() && stored.size() >= start + header.bytes()) {
    start = stored.size() - header.bytes();
  }
  return open_voxel_block(header,
                          {.stored = stored.part(start),
                           .compressed = image.CompressedData(),
                           .byte_order = image.BinaryDataByteOrderMSB() ? std::endian::big : std::endian::little},
                          warn);
}

fs::path metaimage_data_file(const fs::path& path) {
  MetaImage image;
  parse_header(path, image);
  return data_file(path, image);
}

}  // namespace voxflow
