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

bool is_whole_file(const InputFile& file, std::string_view reader, const ImageLayout& layout) {
  if (reader == "JPEGImageIO") return jpeg_has_end(file.read().text());
  if (reader == "BMPImageIO") return bmp_has_stated_size(file.read().text());
  if (reader != "VTKImageIO") return true;
  const Bytes start = file.read(0, 1024);
  const bool is_text = start.text().find("\nASCII") < start.text().find("\nDATASET");
  return !is_text || vtk_text_has_values(file.read().text(), layout.values());
}

}  // namespace

void require_whole_file(const std::filesystem::path& path, std::string_view reader, const ImageLayout& layout) {
  const InputFile file(path);
  // This verifies the checksum too.
  if (is_gzip(file)) inflate_in_pieces(file, [](ByteSpan) {});
  if (!is_whole_file(file, reader, layout)) throw FileFault("is truncated: it ends before its last voxel");
}

}  // namespace voxflow
