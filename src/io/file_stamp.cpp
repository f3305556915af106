#include "io/file_stamp.h"

#include <fmt/core.h>
#include <sys/stat.h>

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

/// Files from one archive often share their size and time, but to rename or copy one over another changes this.
std::string status_change_of(const std::filesystem::path& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  return fmt::format("{}.{}", status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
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
      stamp += fmt::format("{} {} {}\n", std::filesystem::weakly_canonical(file).string(), file_stamp(file),
                           status_change_of(file));
    return stamp;
  } catch (const std::runtime_error&) {
    return "unreadable";  // Reading it will say why.
  }
}

}  // namespace voxflow
