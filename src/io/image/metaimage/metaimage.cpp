#include "io/image/metaimage/metaimage.h"

#include <fmt/format.h>
#include <metaImage.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "io/files/file_fault.h"
#include "io/image/header_keys.h"
#include "io/image/placement.h"
#include "io/image/voxel_block.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// Enough of the file's start to hold its header, which is seldom long.
Bytes header_bytes(const InputFile& file) {
  constexpr std::size_t usual_header = 64 << 10;
  constexpr std::size_t longest_header = 16 << 20;
  const Bytes start = file.read(0, usual_header);
  const std::size_t last_line = start.text().find("\nElementDataFile");
  const bool is_whole =
      last_line != std::string_view::npos && start.text().find('\n', last_line + 1) != std::string_view::npos;
  return is_whole ? start : file.read(0, longest_header);
}

/// ITK's MetaIO, kept from the lines that make it hang, overrun a buffer, or read "2,5" as 2.
class MetaHeader : public MetaImage {
 public:
  explicit MetaHeader(const InputFile& file) : bytes_(header_bytes(file)) {
    MetaImage::M_SetupReadFields();
    for (MET_FieldRecordType* field : m_Fields) field->required = false;  // MetaIO would complain on stderr.
    std::stringbuf lines(safe_lines(bytes_.text()));
    std::ifstream stream;
    stream.std::ios::rdbuf(&lines);
    m_ReadStream = &stream;
    const bool is_read = MetaImage::M_Read() && !stream.fail();
    m_ReadStream = nullptr;
    if (!is_read) throw FileFault("its MetaImage header is damaged");
  }

  std::size_t length() const { return length_; }
  /// MetaIO would cut letters that are not ASCII off its end.
  const std::string& data_name() const { return data_name_; }
  /// The lines that MetaIO does not know.
  const KeyValues& other_keys() const { return other_keys_; }
  bool states(const char* key) { return MET_GetFieldRecord(key, &m_Fields)->defined; }
  /// As written; MetaIO's own accessors hide the words that it does not know.
  std::string_view text(const char* key) {
    return reinterpret_cast<const char*>(MET_GetFieldRecord(key, &m_Fields)->value);
  }

 private:
  std::string safe_lines(std::string_view text) {
    std::string lines;
    length_ = text.size() - without_byte_order_mark(text).size();
    while (length_ < text.size()) {
      const std::string_view line = text.substr(length_, text.find('\n', length_) - length_);
      length_ += line.size() + 1;
      const std::size_t equals = line.find_first_of("=:");
      const auto* field = MET_GetFieldRecord(std::string(trimmed(line.substr(0, equals))).c_str(), &m_Fields);
      if (field == nullptr) other_keys_.add_line(line);
      if (equals == std::string_view::npos || field == nullptr) continue;
      const std::string_view value = safe_value(*field, trimmed(line.substr(equals + 1)));
      if (!value.empty()) lines += fmt::format("{} = {}\n", field->name, value);
      if (!field->terminateRead) continue;
      data_name_ = value;
      return lines;
    }
    throw FileFault("is not MetaImage, or is truncated within its header: it has no ElementDataFile line");
  }

  std::string_view safe_value(const MET_FieldRecordType& field, std::string_view value) {
    if (field.type == MET_STRING) return field.terminateRead ? value : value.substr(0, sizeof m_Name - 1);
    const std::vector<double> numbers = to_numbers(value, " \t").value_or(std::vector<double>());
    if (std::string_view(field.name) == "NDims") {
      if (numbers.empty() || (numbers[0] != 2 && numbers[0] != 3 && numbers[0] != 4)) {
        throw FileFault("has {:.20} dimensions, not 2, 3 or 4", value);
      }
      rank_ = static_cast<int>(numbers[0]);
    }
    if (field.dependsOn >= 0 && rank_ == 0) throw FileFault("its header has no NDims before {}", field.name);
    const int count =
        field.dependsOn < 0 ? std::max(field.length, 1) : rank_ * (field.type == MET_FLOAT_MATRIX ? rank_ : 1);
    if (std::ssize(numbers) < count) {
      throw FileFault("its {} should be {} number(s), and is \"{:.80}\"", field.name, count, value);
    }
    return value;
  }

  Bytes bytes_;
  std::size_t length_ = 0;
  std::string data_name_;
  KeyValues other_keys_;
  int rank_ = 0;
};

fs::path data_file(const fs::path& path, const MetaHeader& meta) {
  std::string name = meta.data_name();
  // Windows writes backslashes between folders.
  std::replace(name.begin(), name.end(), '\\', '/');
  if (name.starts_with("LIST") || (name.find('%') != std::string::npos && !exists(path.parent_path() / name))) {
    throw FileFault("spreads its voxels over a list of files, which is not supported; save it as one .mha file");
  }
  return lowered(name) == "local" ? path : path.parent_path() / name;
}

/// In the order of PixelType.
constexpr std::array meta_types{"MET_UCHAR", "MET_CHAR",       "MET_USHORT",    "MET_SHORT", "MET_UINT",
                                "MET_INT",   "MET_ULONG_LONG", "MET_LONG_LONG", "MET_FLOAT", "MET_DOUBLE"};

PixelType pixel_type(std::string_view name) {
  const std::string_view element = name.substr(0, name.find("_ARRAY"));
  // MetaImage's long has 32 bits.
  if (element == "MET_LONG") return PixelType::int32;
  if (element == "MET_ULONG") return PixelType::uint32;
  const auto found = std::ranges::find(meta_types, element);
  if (found == meta_types.end()) throw FileFault("its ElementType \"{:.40}\" is not a type of number", name);
  return static_cast<PixelType>(found - meta_types.begin());
}

Affine index_to_world(const MetaHeader& meta) {
  const int spatial_rank = std::min(meta.NDims(), 3);
  Affine map;
  for (int axis = 0; axis < spatial_rank; ++axis) {
    for (int world = 0; world < spatial_rank; ++world) {
      map.linear[world][axis] = meta.ElementSpacing(axis) * meta.TransformMatrix(axis, world);
    }
    map.offset[axis] = meta.Offset(axis);
  }
  return map;
}

ImageHeader describe(MetaHeader& meta) {
  if (!meta.states("DimSize")) throw FileFault("its header has no DimSize");
  const auto extent = [&](int axis) { return axis < meta.NDims() ? checked_extent(meta.DimSize(axis)) : 1; };
  const double stated_unit = millimetres_per(meta.text("DistanceUnits"));
  const double unit = stated_unit == 0 ? 1 : stated_unit;
  ImageHeader header;
  header.grid = place_stored_grid({extent(0), extent(1), extent(2)}, scaled(unit, index_to_world(meta)));
  if (!meta.states("ElementSpacing") && !meta.states("ElementSize")) header.spacing_source = SpacingSource::none;
  header.type = pixel_type(meta.text("ElementType"));
  header.frames = extent(3);
  if (header.frames > 1)
    header.time_step = header.spacing_source == SpacingSource::none ? 0 : std::abs(meta.ElementSpacing(3));
  header.channels = checked_extent(meta.ElementNumberOfChannels());
  if (header.channels > 1 && is_integer(header.type)) header.quantity = Quantity::scalars;
  if (meta.states("Comment")) header.remark = meta.text("Comment");
  read_header_keys(meta.other_keys(), header);
  if (unit != 1) header.foreign_vectors = "vectors on a grid that is not in millimetres";
  return header;
}

}  // namespace

ImageFile open_metaimage(const fs::path& path, const Warn& warn) {
  const InputFile file(path);
  MetaHeader meta(file);
  const ImageHeader header = describe(meta);
  if (!meta.BinaryData()) throw FileFault("holds its voxels as text, which is not supported; save it as binary");
  const fs::path data = data_file(path, meta);
  const InputFile stored = data == path ? file : open_data_file(data);
  std::size_t start = data == path ? meta.length() : 0;
  if (meta.HeaderSize() > 0) start = meta.HeaderSize();
  // A HeaderSize of -1 puts the voxels at the end of the file.
  if (meta.HeaderSize() == -1 && !meta.CompressedData() && stored.size() >= start + header.bytes()) {
    start = stored.size() - header.bytes();
  }
  return open_voxel_block(header,
                          {.stored = stored.part(start),
                           .compressed = meta.CompressedData(),
                           .byte_order = meta.BinaryDataByteOrderMSB() ? std::endian::big : std::endian::little},
                          warn);
}

fs::path metaimage_data_file(const fs::path& path) { return data_file(path, MetaHeader(InputFile(path))); }

std::string metaimage_header(const WrittenImage& image) {
  const Grid& grid = image.grid;
  const auto in_time = [&](auto entry) { return image.frames > 1 ? fmt::format(" {}", entry) : ""; };
  std::string matrix;
  for (const Vec3& axis : transpose(grid.direction).rows)
    matrix += fmt::format(" {}{}", fmt::join(axis.values, " "), in_time(0));
  return fmt::format(
      "ObjectType = Image\n{}NDims = {}\nBinaryData = True\nBinaryDataByteOrderMSB = {}\nCompressedData = False\n"
      "TransformMatrix ={}{}\nOffset = {}{}\nElementSpacing = {}{}\nDimSize = {}{}\nElementNumberOfChannels = {}\n"
      "ElementType = {}\n{}ElementDataFile = LOCAL\n",
      image.remark.empty() ? "" : fmt::format("Comment = {}\n", image.remark), image.frames > 1 ? 4 : 3,
      std::endian::native == std::endian::big ? "True" : "False", matrix, in_time("0 0 0 1"),
      fmt::join(grid.origin.values, " "), in_time(0), fmt::join(grid.spacing.values, " "),
      in_time(image.stated_time_step()), fmt::join(grid.size, " "), in_time(image.frames), image.channels,
      meta_types[static_cast<int>(image.type)], header_keys(grid.form_codes, written_quantity(image), " = "));
}

}  // namespace voxflow
