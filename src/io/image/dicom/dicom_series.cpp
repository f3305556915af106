#include "io/image/dicom/dicom_series.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"
#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/image/dicom/dicom_stack.h"
#include "io/text/text.h"
#include "os/helper_process.h"
#include "os/process.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// A file that was given on its own is named by the caller.
template <typename Work>
void on_one_of(bool is_one_of_many, const fs::path& path, Work work) {
  is_one_of_many ? naming_member(path, work) : work();
}

/// Calls `work(helper, 0)` to `work(helper, count - 1)`, with a helper on each core. Of several errors the first in
/// that order is thrown, so that the message does not depend on timing.
void for_each_with_helper(std::size_t count, const std::function<void(HelperProcess&, std::size_t)>& work) {
  constexpr int max_helpers = 16;
  const std::size_t helpers = std::min<std::size_t>(count, std::min(usable_cores(), max_helpers));
  std::vector<std::exception_ptr> errors(helpers);
  parallel_for(helpers, [&](std::size_t share) {
    try {
      HelperProcess helper;
      for (std::size_t at = count * share / helpers; at < count * (share + 1) / helpers; ++at) work(helper, at);
    } catch (...) {
      errors[share] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

/// Some scanners put the scout view into the series that it was taken for.
void drop_localizers(DicomSeries& series) {
  if (!std::all_of(series.begin(), series.end(), is_localizer)) std::erase_if(series, is_localizer);
}

void drop_copies(DicomSeries& series) {
  DicomSeries distinct;
  for (const DicomFile& file : series) {
    const auto is_copy = [&](const DicomFile& other) { return is_same_image(file, other); };
    if (std::none_of(distinct.begin(), distinct.end(), is_copy)) distinct.push_back(file);
  }
  series = std::move(distinct);
}

/// The first file's value stands for all, since slices may be scaled differently.
std::optional<float> declared_padding(const DicomFile& file) {
  if (file.modality != "CT" || !file.padding) return std::nullopt;
  return file.frames[0].slope * (*file.padding)[0] + file.frames[0].intercept;
}

/// The pixels' own type, or int16 if an offset makes them signed. Nothing if they are scaled.
std::optional<PixelType> whole_type_of(const DicomSeries& series) {
  std::optional<PixelType> type = series[0].small_type;
  for (const DicomFile& file : series) {
    if (!file.small_type || file.small_type != series[0].small_type) return std::nullopt;
    for (const DicomFrame& frame : file.frames) {
      if (frame.slope != 1 || frame.intercept != std::rint(frame.intercept)) return std::nullopt;
      if (frame.intercept != 0) type = PixelType::int16;
    }
  }
  return type;
}

void place_frames(const DicomFile& file, DicomPixels pixels, const std::vector<int>& slices,
                  std::optional<float> padding, float* volume) {
  const std::size_t area = std::size_t{1} * file.columns * file.rows;
  for (std::size_t index = 0; index < file.frames.size(); ++index) {
    const DicomFrame& frame = file.frames[index];
    const std::span<float> slice(volume + slices[index] * area, area);
    convert_to_floats(Pixels{pixels.values.data(), pixels.type}.from(frame.number * area), frame.slope, frame.intercept,
                      slice);
    if (!padding || !file.padding) continue;
    const auto rescaled = [&](double stored) { return static_cast<float>(frame.slope * stored + frame.intercept); };
    const std::pair<float, float> range = std::minmax({rescaled((*file.padding)[0]), rescaled((*file.padding)[1])});
    std::replace_if(
        slice.begin(), slice.end(), [=](float value) { return value >= range.first && value <= range.second; },
        *padding);
  }
}

}  // namespace

ImageFile open_dicom_series(const std::vector<fs::path>& paths, const std::string& series_uid, const Warn& warn) {
  return open_dicom_stack(choose_dicom_series(find_dicom_series(paths, warn), series_uid), paths.size() > 1, warn);
}

DicomArchive find_dicom_series(const std::vector<fs::path>& paths, const Warn& warn) {
  std::vector<fs::path> members;
  std::vector<fs::path> others;
  for (const fs::path& path : paths) {
    on_one_of(paths.size() > 1, path, [&] {
      const std::string extension = lowered(path.extension());
      if (is_dicom(path)) {
        members.push_back(path);
      } else if (extension == ".dcm" || extension == ".ima") {
        throw FileFault("is not DICOM, or is truncated");
      } else {
        others.push_back(path);
      }
    });
  }
  std::vector<std::optional<DicomFile>> headers(members.size());
  for_each_with_helper(members.size(), [&](HelperProcess& helper, std::size_t at) {
    on_one_of(paths.size() > 1, members[at], [&] { headers[at] = read_dicom_header(helper, members[at]); });
  });
  DicomArchive found;
  for (const std::optional<DicomFile>& file : headers) {
    if (file) found[file->series_uid].push_back(*file);
  }
  // One of them could be what is left of the first or last slice, which no gap would betray.
  if (!others.empty()) {
    warn(fmt::format("passes over {} file(s) that are not DICOM, such as {}", others.size(),
                     others[0].filename().string()));
  }
  return found;
}

std::string dicom_listing(const DicomArchive& found) {
  std::string lines;
  for (const auto& [uid, series] : found) {
    std::size_t slices = 0;
    for (const DicomFile& file : series) slices += file.frames.size();
    const DicomFile& first = series.front();
    lines += fmt::format("\n  {}  {}, {} x {} x {}", uid, first.modality, first.columns, first.rows, slices);
    if (!first.description.empty()) lines += fmt::format(", \"{}\"", first.description);
  }
  return lines;
}

DicomSeries choose_dicom_series(const DicomArchive& found, const std::string& uid) {
  if (found.empty()) throw FileFault("holds DICOM objects, but no image");
  if (uid.empty() && found.size() > 1) {
    throw FileFault("holds {} DICOM series; choose one with the command's {}, {}, {} or {}:{}", found.size(),
                    setting("uid"), setting("fixed_uid"), setting("moving_uid"), setting("reference_uid"),
                    dicom_listing(found));
  }
  if (!uid.empty() && !found.contains(uid)) throw FileFault("has no series {}; it holds:{}", uid, dicom_listing(found));
  DicomSeries series = uid.empty() ? found.begin()->second : found.at(uid);
  tidy_dicom_series(series);
  return series;
}

bool is_localizer(const DicomFile& file) { return file.image_type.find("LOCALIZER") != std::string::npos; }

void tidy_dicom_series(DicomSeries& series) {
  drop_localizers(series);
  drop_copies(series);
}

ImageFile open_dicom_stack(const DicomSeries& series, bool names_files, const Warn& warn) {
  for (const DicomFile& file : series) {
    if (file.colour) throw FileFault("holds colour images; one value in each voxel is needed");
    if (file.tiles[0] == 0) {
      throw FileFault(
          "holds mosaics (slices tiled in one image) in a layout that is not supported; convert them with dcm2niix");
    }
  }
  const DicomStack stack = stack_slices(series, warn);
  ImageHeader header;
  header.grid = stack.grid;
  header.padding = declared_padding(series[0]);
  header.whole_type = whole_type_of(series);
  if (!series[0].frames[0].spacing) header.spacing_source = SpacingSource::none;
  return {header, [series, stack, size = header.bytes(), padding = header.padding, names_files] {
            Bytes volume(size);
            for_each_with_helper(series.size(), [&](HelperProcess& helper, std::size_t at) {
              on_one_of(names_files, series[at].path, [&] {
                place_frames(series[at], read_dicom_pixels(helper, series[at]), stack.slices[at], padding,
                             reinterpret_cast<float*>(volume.data()));
              });
            });
            return volume;
          }};
}

}  // namespace voxflow
