#pragma once

#include "io/image/dicom/dicom_series.h"

namespace voxflow {

struct DicomPhase {
  std::string name;
  ImageFile image;
};

struct DicomPhases {
  std::vector<DicomPhase> phases{};   ///< In order of time.
  std::optional<double> time_step{};  ///< In seconds.
};

/// The phases among `paths`: repeats of each slice within one series, a series for each phase, or a series for each
/// slice. A UID restricts it to that series.
DicomPhases open_dicom_phases(const std::vector<std::filesystem::path>& paths, const std::string& series_uid,
                              const Warn& warn);

}  // namespace voxflow
