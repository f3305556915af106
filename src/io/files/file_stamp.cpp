#include "io/files/file_stamp.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <set>

#include "io/files/input_file.h"
#include "io/image/formats.h"

namespace voxflow {
namespace {

std::set<std::filesystem::path> stamped_files(const std::filesystem::path& input) {
  std::set<std::filesystem::path> files{input};
  if (std::filesystem::is_directory(input)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(input)) files.insert(entry.path());
  } else {
    for (const std::filesystem::path& file : files_of_input(input)) files.insert(file);
  }
  return files;
}

std::string status_change_of(const std::filesystem::path& file) {
  const std::optional<FileState> state = state_of(file);
  if (!state) return "";
  const std::int64_t nanoseconds = state->status_changed.count();
  return fmt::format("{}.{}", nanoseconds / std::nano::den, nanoseconds % std::nano::den);
}

}  // namespace

std::string content_stamp(const std::filesystem::path& file) {
  const InputFile input(file);
  std::uint32_t checksum = 0;
  input.read_in_pieces([&](ByteSpan piece) { checksum = libdeflate_crc32(checksum, piece.data(), piece.size()); });
  return fmt::format("{} {:08x}", input.size(), checksum);
}

std::string file_stamp(const std::filesystem::path& file) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(file, missing);
  if (missing) return "";
  return fmt::format("{} {}", size, std::filesystem::last_write_time(file, missing).time_since_epoch().count());
}

std::string input_stamp(const std::filesystem::path& input) {
  try {
    std::string stamp;
    for (const std::filesystem::path& file : stamped_files(input))
      stamp += fmt::format("{} {} {}\n", std::filesystem::weakly_canonical(file).string(), file_stamp(file),
                           status_change_of(file));
    return stamp;
  } catch (const std::runtime_error&) {
    return "unreadable";  // Reading it will say why.
  }
}

}  // namespace voxflow
