#include "io/tiff_folder.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

#include "core/parallel.h"
#include "io/file_fault.h"
#include "io/text.h"
#include "io/tiff.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view digits = "0123456789";

/// A name cut around the run of digits that starts at `start`.
struct NumberedName {
  std::string around;
  std::optional<double> number;

  NumberedName(const std::string& name, std::size_t start) {
    start = std::min(start, name.size());
    const std::size_t end = std::min(name.find_first_not_of(digits, start), name.size());
    around = name.substr(0, start) + '/' + name.substr(end);
    number = to_number(std::string_view(name).substr(start, end - start));
  }
};

/// Where the number in which two names differ starts.
std::size_t start_of_counter(const std::string& a, const std::string& b) {
  const std::string common(a.begin(), std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first);
  return common.find_last_not_of(digits) + 1;
}

std::vector<fs::path> in_numeric_order(const std::vector<fs::path>& paths) {
  if (paths.size() == 1) return paths;
  const std::size_t start = start_of_counter(paths[0].stem(), paths[1].stem());
  const NumberedName first(paths[0].stem(), start);
  std::map<double, fs::path> by_number;
  for (const fs::path& path : paths) {
    const NumberedName name(path.stem(), start);
    if (!name.number || name.around != first.around || !by_number.emplace(*name.number, path).second) {
      throw FileFault("its TIFF files are not one numbered sequence: {} and {} do not differ in just the slice number",
                      paths[0].filename().string(), (path == paths[0] ? paths[1] : path).filename().string());
    }
  }
  // Every second or tenth slice is a sequence too.
  double step = INFINITY;
  for (auto at = by_number.begin(); std::next(at) != by_number.end(); ++at) {
    step = std::min(step, std::next(at)->first - at->first);
  }
  std::vector<fs::path> ordered;
  for (const auto& [number, path] : by_number) {
    if (number != by_number.begin()->first + step * ordered.size()) {
      throw FileFault("slices are missing between {} and {}", ordered.back().filename().string(),
                      path.filename().string());
    }
    ordered.push_back(path);
  }
  return ordered;
}

bool is_alike(const ImageHeader& a, const ImageHeader& b) {
  return a.grid.size == b.grid.size && a.type == b.type && a.channels == b.channels && a.slope == b.slope &&
         a.intercept == b.intercept;
}

}  // namespace

ImageFile open_tiff_slices(const std::vector<fs::path>& paths) {
  const std::vector<fs::path> ordered = in_numeric_order(paths);
  std::vector<TiffSlice> slices;
  for (const fs::path& path : ordered) {
    slices.push_back(naming_member(path, [&] { return open_tiff_slice(path); }));
    if (!is_alike(slices.back().image.header, slices.front().image.header)) {
      throw FileFault("{} differs from {} in size or pixel type", path.filename().string(),
                      ordered[0].filename().string());
    }
  }
  ImageHeader header = slices.front().image.header;
  header.grid.size[2] = checked_extent(std::ssize(slices));
  set_tiff_spacing(header, slices.front().description);
  return {header, [ordered, slices, size = header.bytes()] {
            Bytes voxels(size);
            parallel_for(slices.size(), [&](std::size_t z) {
              const Bytes slice = naming_member(ordered[z], slices[z].image.load);
              std::memcpy(voxels.data() + z * slice.size(), slice.data(), slice.size());
            });
            return voxels;
          }};
}

}  // namespace voxflow
