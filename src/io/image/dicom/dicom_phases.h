#pragma once

#include "io/image/dicom/dicom_series.h"

namespace voxflow {

struct DicomPhase {
  std::string name;
  DicomSeries slices;
};

struct DicomPhases {
  std::vector<DicomPhase> phases{};   ///< In order of time.
  std::optional<double> time_step{};  ///< In seconds.
};

/// The phases in an archive: repeats of each slice within one series, a series for each phase, or a series for each
/// slice. A UID restricts it to that series.
DicomPhases find_dicom_phases(DicomArchive archive, const std::string& series_uid, const Warn& warn);

/// Whether each position has equally many frames, and more than one. Frames without a position share one.
bool repeats_each_slice(const DicomSeries& series);
DicomPhases phases_within(const DicomSeries& series);

/// Passes each warning on once, since phases share their geometry.
Warn warning_once(const Warn& warn);

}  // namespace voxflow
