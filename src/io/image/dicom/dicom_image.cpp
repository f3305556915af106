#include "io/image/dicom/dicom_image.h"

#include <fmt/core.h>

#include "io/image/dicom/dicom_phases.h"
#include "io/image/dicom/dicom_segmentation.h"
#include "io/image/dicom/dicom_volumes.h"

namespace voxflow {
namespace {

ImageFile phases_as_frames(const DicomPhases& phases, bool names_files, const Warn& warn) {
  std::vector<DicomSeries> volumes;
  volumes.reserve(phases.phases.size());
  for (const DicomPhase& phase : phases.phases) volumes.push_back(phase.slices);
  ImageFile image = open_dicom_volumes(volumes, names_files, warning_once(warn));
  image.header.time_step = phases.time_step.value_or(0);
  return image;
}

ImageFile open_one_series(const DicomSeries& series, bool names_files, const Warn& warn) {
  if (!series[0].segmentation.empty()) return open_dicom_segmentation(series, names_files, warn);
  if (!repeats_each_slice(series)) return open_dicom_volumes({series}, names_files, warn);
  const DicomPhases phases = phases_within(series);
  if (!series[0].frames[0].position && !phases.time_step)
    warn("gives its images neither positions nor times; they count as frames, not as slices");
  return phases_as_frames(phases, names_files, warn);
}

}  // namespace

ImageFile open_dicom_image(const std::vector<std::filesystem::path>& paths, const std::string& series_uid,
                           const Warn& warn) {
  DicomArchive archive = find_dicom_series(paths, warn);
  if (series_uid.empty()) archive = without_companions(archive, warn);
  return open_one_series(choose_dicom_series(archive, series_uid), paths.size() > 1, warn);
}

ImageFile open_dicom_image_or_phases(const std::vector<std::filesystem::path>& paths, const Warn& warn) {
  const DicomArchive archive = without_companions(find_dicom_series(paths, warn), warn);
  if (archive.size() == 1) return open_one_series(choose_dicom_series(archive, ""), paths.size() > 1, warn);
  ImageFile image = phases_as_frames(find_dicom_phases(archive, "", warning_once(warn)), true, warn);
  warn(fmt::format("its {} DICOM series are read as {} frame(s); a UID chooses one series", archive.size(),
                   image.header.frames));
  return image;
}

}  // namespace voxflow
