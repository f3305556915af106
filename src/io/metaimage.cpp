#include "io/metaimage.h"

#include <algorithm>
#include <cmath>

#include "io/file_fault.h"
#include "io/key_values.h"
#include "io/placement.h"
#include "io/text.h"
#include "io/voxel_block.h"

// ITK's MetaIO is not used: a damaged header makes it hang, or go on with other numbers than the file's.

namespace voxflow {
namespace {

namespace fs = std::filesystem;

struct MetaHeader {
  Bytes file;
  KeyValues entries;
  std::size_t length = 0;

  explicit MetaHeader(const fs::path& path) : file(Bytes::of_file(path)) {
    constexpr std::size_t longest_header = 16 << 20;
    const std::string_view text = file.part(0, longest_header).text();
    length = text.size() - without_byte_order_mark(text).size();
    while (length < text.size()) {
      const std::string_view line = text.substr(length, text.find('\n', length) - length);
      length += line.size() + 1;
      if (entries.add_line(line) == "ElementDataFile") return;
    }
    throw FileFault("is not MetaImage, or is truncated within its header: it has no ElementDataFile line");
  }

  /// For entries that go by several names.
  std::string_view first_of(std::initializer_list<std::string_view> keys) const {
    const auto* found = std::find_if(keys.begin(), keys.end(), [&](auto key) { return entries.contains(key); });
    return found == keys.end() ? *keys.begin() : *found;
  }

  bool flag(std::string_view key, bool otherwise) const {
    const std::string value = lower_case(entries.text(key));
    return value.empty() ? otherwise : value[0] == 't' || value[0] == '1';
  }
};

fs::path data_file(const fs::path& path, const KeyValues& entries) {
  const std::string_view name = entries.text("ElementDataFile");
  if (name.starts_with("LIST") || (name.find('%') != std::string_view::npos && !exists(path.parent_path() / name))) {
    throw FileFault("spreads its voxels over a list of files, which is not supported; save it as one .mha file");
  }
  return lower_case(name) == "local" ? path : path.parent_path() / name;
}

PixelType pixel_type(std::string_view name) {
  // MetaImage's long has 32 bits.
  static const std::map<std::string_view, PixelType> types{
      {"MET_UCHAR", PixelType::uint8},     {"MET_CHAR", PixelType::int8},     {"MET_USHORT", PixelType::uint16},
      {"MET_SHORT", PixelType::int16},     {"MET_UINT", PixelType::uint32},   {"MET_INT", PixelType::int32},
      {"MET_ULONG", PixelType::uint32},    {"MET_LONG", PixelType::int32},    {"MET_ULONG_LONG", PixelType::uint64},
      {"MET_LONG_LONG", PixelType::int64}, {"MET_FLOAT", PixelType::float32}, {"MET_DOUBLE", PixelType::float64}};
  const auto found = types.find(name.substr(0, name.find("_ARRAY")));
  if (found == types.end()) throw FileFault("its ElementType \"{:.40}\" is not a type of number", name);
  return found->second;
}

Affine index_to_world(const MetaHeader& meta, std::size_t rank) {
  const auto spacing = meta.entries.numbers(meta.first_of({"ElementSpacing", "ElementSize"}), rank);
  const auto origin = meta.entries.numbers(meta.first_of({"Origin", "Offset", "Position"}), rank);
  const auto matrix = meta.entries.numbers(meta.first_of({"TransformMatrix", "Rotation", "Orientation"}), rank * rank);
  const int spatial_rank = std::min<int>(rank, 3);
  Mat3 axes;
  Vec3 offset;
  for (int axis = 0; axis < spatial_rank; ++axis) {
    for (int world = 0; world < spatial_rank && !matrix.empty(); ++world)
      axes[axis][world] = matrix[axis * rank + world];
    if (!spacing.empty()) axes[axis] = spacing[axis] * axes[axis];
    if (!origin.empty()) offset[axis] = origin[axis];
  }
  return {transpose(axes), offset};
}

ImageHeader describe(const MetaHeader& meta) {
  const KeyValues& entries = meta.entries;
  const double dimensions = entries.number("NDims").value_or(0);
  if (dimensions != 2 && dimensions != 3 && dimensions != 4)
    throw FileFault("has {} dimensions, not 2, 3 or 4", dimensions);
  const auto rank = static_cast<std::size_t>(dimensions);
  std::vector<double> extents = entries.numbers("DimSize", rank);
  if (extents.size() != rank) throw FileFault("its DimSize does not have {} numbers", rank);
  extents.resize(4, 1);
  const double stated_unit = millimetres_per(entries.text("DistanceUnits"));
  const double unit = stated_unit == 0 ? 1 : stated_unit;

  ImageHeader header;
  header.grid = place_grid({checked_extent(extents[0]), checked_extent(extents[1]), checked_extent(extents[2])},
                           scaled(unit, index_to_world(meta, rank)));
  if (!entries.contains(meta.first_of({"ElementSpacing", "ElementSize"}))) header.spacing_source = SpacingSource::none;
  header.type = pixel_type(entries.text("ElementType"));
  header.frames = checked_extent(extents[3]);
  header.channels = checked_extent(entries.number("ElementNumberOfChannels").value_or(1));
  if (unit != 1) header.foreign_vectors = "vectors on a grid that is not in millimetres";
  return header;
}

}  // namespace

ImageFile open_metaimage(const fs::path& path, const Warn& warn) {
  const MetaHeader meta(path);
  const ImageHeader header = describe(meta);
  if (!meta.flag("BinaryData", true))
    throw FileFault("holds its voxels as text, which is not supported; save it as binary");
  const bool compressed = meta.flag("CompressedData", false);
  const bool big_endian = meta.flag(meta.first_of({"BinaryDataByteOrderMSB", "ElementByteOrderMSB"}), false);

  const fs::path data = data_file(path, meta.entries);
  const Bytes stored = data == path ? meta.file : read_data_file(data);
  std::size_t start = data == path ? meta.length : 0;
  // A HeaderSize of -1 puts the voxels at the end of the file.
  const double skipped = meta.entries.number("HeaderSize").value_or(0);
  if (skipped > 0) start = static_cast<std::size_t>(std::min<double>(skipped, stored.size()));
  if (skipped == -1 && !compressed && stored.size() >= start + header.bytes()) start = stored.size() - header.bytes();
  return open_voxel_block(header,
                          {.stored = stored.part(start),
                           .compressed = compressed,
                           .byte_order = big_endian ? std::endian::big : std::endian::little},
                          warn);
}

fs::path metaimage_data_file(const fs::path& path) { return data_file(path, MetaHeader(path).entries); }

}  // namespace voxflow
