#include "io/image/tiff/tiff_folder.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "io/files/file_fault.h"
#include "io/image/tiff/tiff.h"
#include "io/text/text.h"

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

struct NumberedFiles {
  std::vector<fs::path> paths;
  double step = 1;
};

NumberedFiles in_numeric_order(const std::vector<fs::path>& paths) {
  if (paths.size() == 1) return {paths};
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
  return {ordered, step};
}

void require_like_first(const TiffFile& file, const TiffFile& first) {
  const TiffDescription& own = file.description;
  const TiffDescription& model = first.description;
  const auto differs = [&](const char* what) {
    return FileFault("{} differs from {} in {}", file.path.filename().string(), first.path.filename().string(), what);
  };
  if (file.page != first.page || own.order.within != model.order.within || own.slope != model.slope ||
      own.intercept != model.intercept) {
    throw differs("size, pixel type, colours or orientation");
  }
  if (own.repeated_along != model.repeated_along) throw differs("being a slice or a frame");
  if (model.is_part_of_set && !(own.is_part_of_set && own.order.across == model.order.across))
    throw differs("the OME set that it belongs to");
  for (int axis = 0; axis < 2; ++axis) {
    if (own.spacing[axis] && model.spacing[axis] && std::abs(*own.spacing[axis] / *model.spacing[axis] - 1) > 1e-3)
      throw differs("pixel spacing");
  }
}

std::vector<TiffFile> survey_alike(const std::vector<fs::path>& paths, const std::string& uid) {
  std::vector<TiffFile> files;
  for (const fs::path& path : paths) {
    files.push_back(naming_member(path, [&] { return survey_tiff(path, uid, [](const std::string&) {}); }));
    require_like_first(files.back(), files.front());
  }
  return files;
}

/// How many slices apart the planes lie, if they are evenly spaced ones of a single channel and frame.
std::optional<int> slice_step(const std::vector<int>& planes, const TiffAxes& axes) {
  const auto slices = std::ranges::find(axes, 'Z', &TiffAxis::name);
  const int stride = page_count({slices + 1, axes.end()});
  const int step = planes.size() > 1 ? (planes[1] - planes[0]) / stride : 1;
  const std::int64_t last = planes[0] / stride % slices->extent + step * (std::ssize(planes) - 1);
  const auto uneven = std::ranges::adjacent_find(planes, [&](int a, int b) { return b - a != step * stride; });
  return last < slices->extent && uneven == planes.end() ? std::optional(step) : std::nullopt;
}

/// All of it, or slices that were picked from it.
ImageFile open_ome_set(std::vector<TiffFile> files, TiffDescription description, const Warn& warn) {
  std::map<int, const TiffFile*> holders;
  for (const TiffFile& file : files) {
    for (const auto& [plane, page] : file.planes) {
      if (const auto [other, is_new] = holders.emplace(plane, &file); !is_new) {
        throw FileFault(
            "holds several OME images, as {} and {} show; choose one by its number as a UID, or put each in a folder "
            "of its own",
            other->second->path.filename().string(), file.path.filename().string());
      }
    }
  }
  const int expected = page_count(description.order.across);
  if (std::ssize(holders) == expected) return open_tiff_planes(files, description, warn);
  std::vector<int> planes;
  planes.reserve(holders.size());
  for (const auto& [plane, file] : holders) planes.push_back(plane);
  const std::optional<int> step = slice_step(planes, description.order.across);
  if (!step) throw FileFault("files are missing: it holds {} of the {} planes of an OME set", planes.size(), expected);
  if (std::ssize(planes) * *step < description.order.extent('Z'))
    warn(fmt::format("holds only {} of the {} slices of its OME set", planes.size(), description.order.extent('Z')));
  for (TiffFile& file : files) {
    for (const auto& [plane, page] : std::exchange(file.planes, {}))
      file.planes.emplace(std::ranges::lower_bound(planes, plane) - planes.begin(), page);
  }
  stack_pages(description, planes.size());
  if (std::optional<double>& depth = description.spacing[2]) *depth *= *step;
  return open_tiff_planes(files, description, warn);
}

/// The first file's description may speak of the stack that was split into them.
ImageFile open_numbered_slices(const NumberedFiles& numbered, const Warn& warn) {
  std::vector<TiffFile> files = survey_alike(numbered.paths, "");
  TiffDescription description = files[0].description;
  const int described = page_count(description.order.across);
  if (described == extent_of(description.order.across, 'Z')) {
    stack_pages(description, files.size());
    // Names that skip numbers may count every second slice, or micrometres.
    if (numbered.step != 1 && described != std::ssize(files)) description.calibrated = false;
  } else if (described != std::ssize(files)) {
    throw FileFault("{} describes {} images in several frames or channels, and there are {} files",
                    files[0].path.filename().string(), described, files.size());
  }
  for (int plane = 0; TiffFile & file : files) {
    if (file.pages.size() > 1 || file.omits_page_headers) {
      throw FileFault("{}: has several pages, so it is not one slice; name the file itself to read it",
                      file.path.filename().string());
    }
    file.planes = {{plane++, 0}};
  }
  if (std::ranges::any_of(description.pages, [](const auto& entry) { return entry.first != entry.second; }))
    throw FileFault("{} lists the pages of a stack in an order of its own", files[0].path.filename().string());
  return open_tiff_planes(files, description, warn);
}

bool lacks_image(const fs::path& path, const std::string& uid) {
  return !uid.empty() && naming_member(path, [&] {
    try {
      survey_tiff(path, uid, [](const std::string&) {});
      return false;
    } catch (const ImageElsewhere&) {
      return true;
    }
  });
}

}  // namespace

ImageFile open_tiff_slices(const std::vector<fs::path>& paths, const std::string& uid, const Warn& warn) {
  std::vector<fs::path> files = paths;
  std::erase_if(files, [&](const fs::path& path) { return lacks_image(path, uid); });
  if (files.empty()) throw FileFault("the files of its OME image {} are missing", uid);
  const TiffFile first = naming_member(files[0], [&] { return survey_tiff(files[0], uid, warn); });
  const bool is_one_of_several = !uid.empty() && first.description.skips_pages;
  if (first.description.is_part_of_set || is_one_of_several)
    return open_ome_set(survey_alike(files, uid), first.description, warn);
  return open_numbered_slices(in_numeric_order(files), warn);
}

}  // namespace voxflow
