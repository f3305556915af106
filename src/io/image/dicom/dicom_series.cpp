#include "io/image/dicom/dicom_series.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/image/dicom/dicom_helpers.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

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

/// Doses, segmentations and scout views, which an export puts beside the scan.
bool accompanies_images(const DicomSeries& series) {
  return series[0].modality == "RTDOSE" || series[0].modality == "RTIMAGE" || !series[0].segmentation.empty() ||
         std::ranges::all_of(series, is_localizer);
}

FileFault no_image_among(const std::set<std::string>& kinds) {
  if (kinds.contains("RT Structure Set")) {
    return FileFault(
        "holds an RT Structure Set, which has contours and no image; docs/radiotherapy.md has the way to masks and "
        "back. Start with "
        "`plastimatch convert --input THIS_FILE --referenced-ct CT_FOLDER --output-prefix masks --prefix-format nrrd`");
  }
  return FileFault("holds DICOM objects, but no image: {}", fmt::join(kinds, ", "));
}

}  // namespace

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
  std::vector<DicomObject> headers(members.size());
  for_each_with_helper(members.size(), [&](HelperProcess& helper, std::size_t at) {
    on_one_of(paths.size() > 1, members[at], [&] { headers[at] = read_dicom_header(helper, members[at]); });
  });
  DicomArchive found;
  std::set<std::string> other_kinds;
  for (const DicomObject& object : headers) {
    if (const auto* file = std::get_if<DicomFile>(&object)) {
      found[file->series_uid].push_back(*file);
    } else {
      other_kinds.insert(std::get<std::string>(object));
    }
  }
  if (found.empty()) throw no_image_among(other_kinds);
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

DicomArchive without_companions(const DicomArchive& found, const Warn& warn) {
  DicomArchive images;
  DicomArchive companions;
  for (const auto& [uid, series] : found) (accompanies_images(series) ? companions : images).emplace(uid, series);
  if (images.empty()) return found;
  if (!companions.empty()) {
    warn(fmt::format("passes over {} series of doses, segmentations or scout views, which a UID can choose:{}",
                     companions.size(), dicom_listing(companions)));
  }
  return images;
}

}  // namespace voxflow
