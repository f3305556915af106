#include "io/file_stamp.h"

#include <fmt/core.h>

#include <set>

#include "io/formats.h"
#include "io/metaimage.h"
#include "io/nifti.h"
#include "io/nrrd.h"

namespace voxflow {
namespace {

std::set<std::filesystem::path> files_read_with(const std::filesystem::path& input) {
  std::set<std::filesystem::path> files{input};
  const std::string ending = extension_of(input);
  if (std::filesystem::is_directory(input)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(input)) files.insert(entry.path());
  } else if (!std::filesystem::is_regular_file(input)) {
    return files;
  } else if (ending.starts_with(".hdr") || ending.starts_with(".img")) {
    files.insert(nifti_partner(input));
  } else if (ending == ".mhd" || ending == ".mha") {
    files.insert(metaimage_data_file(input));
  } else if (ending == ".nhdr" || ending == ".nrrd") {
    files.insert(nrrd_data_file(input));
  }
  return files;
}

}  // namespace

std::string file_stamp(const std::filesystem::path& file) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(file, missing);
  if (missing) return "";
  return fmt::format("{} {}", size, std::filesystem::last_write_time(file, missing).time_since_epoch().count());
}

std::string input_stamp(const std::filesystem::path& input) {
  try {
    std::string stamp;
    for (const std::filesystem::path& file : files_read_with(input))
      stamp += fmt::format("{} {}\n", std::filesystem::weakly_canonical(file).string(), file_stamp(file));
    return stamp;
  } catch (const std::runtime_error&) {
    return "unreadable";  // Reading it will say why.
  }
}

}  // namespace voxflow
