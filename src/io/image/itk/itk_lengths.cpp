#include "io/image/itk/itk_lengths.h"

#include "io/files/file_fault.h"
#include "io/files/gzip.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

std::size_t byte_at(std::string_view file, std::size_t at) {
  return at < file.size() ? static_cast<unsigned char>(file[at]) : 0;
}

/// A thumbnail has an end of its own, so the segments before the first scan are stepped over.
bool jpeg_has_end(std::string_view file) {
  constexpr std::size_t start_of_scan = 0xda;
  std::size_t at = 2;
  while (byte_at(file, at) == 0xff && byte_at(file, at + 1) != start_of_scan)
    at += byte_at(file, at + 1) == 0xff ? 1 : 2 + 256 * byte_at(file, at + 2) + byte_at(file, at + 3);
  return file.find("\xff\xd9", at) != std::string_view::npos;
}

bool bmp_has_stated_size(std::string_view file) {
  return file.size() >= (byte_at(file, 2) | byte_at(file, 3) << 8 | byte_at(file, 4) << 16 | byte_at(file, 5) << 24);
}

/// The values are the lines of numbers after POINT_DATA and its keywords. The last one must have ended.
bool vtk_text_has_values(std::string_view file, std::size_t count) {
  const std::size_t start = file.find("POINT_DATA");
  if (start == std::string_view::npos) return true;
  std::size_t found = 0;
  for (const std::string_view line : split_nonblank(file.substr(start, file.find_last_of(" \n") - start), "\n")) {
    const bool is_keyword = line[0] >= 'A' && line[0] <= 'Z';
    if (is_keyword && found > 0) break;
    if (!is_keyword) found += split_nonblank(line, " \t").size();
  }
  return found >= count;
}

/// Steps through the header of a classic netCDF file, which MINC 1 is. Its numbers are big-endian.
class NetcdfHeader {
 public:
  explicit NetcdfHeader(std::string_view file) : file_(file) {}

  /// Whether the file holds all variables that it lists.
  bool is_whole() {
    for_each_in_list([&] { number(); });  // The dimensions' lengths.
    skip_attributes();
    std::size_t end = 0;
    for_each_in_list([&] {
      skip(4 * number());  // A variable's dimensions.
      skip_attributes();
      number();  // Its type.
      const std::size_t size = number();
      const std::size_t high = byte_at(file_, 3) == 2 ? number() << 32 : 0;
      end = std::max(end, high + number() + size);
    });
    return std::max(at_, end) <= file_.size();
  }

 private:
  std::size_t number() {
    std::size_t value = 0;
    for (int digit = 0; digit < 4; ++digit) value = value << 8 | byte_at(file_, at_++);
    return value;
  }

  void skip(std::size_t bytes) { at_ += (bytes + 3) / 4 * 4; }

  /// A list has a tag and a count, and each of its entries starts with a name.
  void for_each_in_list(const std::function<void()>& read_rest) {
    number();
    for (std::size_t count = number(); count > 0 && at_ < file_.size(); --count) {
      skip(number());
      read_rest();
    }
  }

  void skip_attributes() {
    constexpr std::array<std::size_t, 7> bytes_of_type{0, 1, 1, 2, 4, 4, 8};
    for_each_in_list([&] {
      const std::size_t type = std::min(number(), bytes_of_type.size() - 1);
      skip(number() * bytes_of_type[type]);
    });
  }

  std::string_view file_;
  std::size_t at_ = 8;
};

bool is_whole_file(const InputFile& file, std::string_view reader, const ImageLayout& layout) {
  if (reader == "JPEGImageIO") return jpeg_has_end(file.read().text());
  if (reader == "BMPImageIO") return bmp_has_stated_size(file.read().text());
  const Bytes start = file.read(0, 1024);
  if (reader == "MINCImageIO" && start.text().starts_with("CDF")) return NetcdfHeader(file.read().text()).is_whole();
  if (reader != "VTKImageIO") return true;
  const bool is_text = start.text().find("\nASCII") < start.text().find("\nDATASET");
  return !is_text || vtk_text_has_values(file.read().text(), layout.values());
}

}  // namespace

void require_whole_file(const std::filesystem::path& path, std::string_view reader, const ImageLayout& layout) {
  const InputFile file(path);
  // This verifies the checksum too.
  if (lowered(path.extension()) == ".gz" && is_gzip(file)) inflate_in_pieces(file, [](ByteSpan) {});
  if (!is_whole_file(file, reader, layout)) throw FileFault("is truncated: it ends before its last voxel");
}

}  // namespace voxflow
