#pragma once

#include <map>
#include <vector>

#include "core/error.h"
#include "io/image/dicom/dicom_file.h"

namespace voxflow {

using DicomSeries = std::vector<DicomFile>;
/// By UID.
using DicomArchive = std::map<std::string, DicomSeries>;

/// The one series among `paths`, or the one with that UID, as rescaled floats. Other files are passed over.
ImageFile open_dicom_series(const std::vector<std::filesystem::path>& paths, const std::string& series_uid,
                            const Warn& warn);

// Its steps.

DicomArchive find_dicom_series(const std::vector<std::filesystem::path>& paths, const Warn& warn);
/// A line for each series, for a message.
std::string dicom_listing(const DicomArchive& found);
bool is_localizer(const DicomFile& file);
/// Drops scout views and copies.
void tidy_dicom_series(DicomSeries& series);
/// The only one, or the one with that UID; tidied.
DicomSeries choose_dicom_series(const DicomArchive& found, const std::string& uid);
/// `names_files` is false for a file that was given on its own, which the caller names.
ImageFile open_dicom_stack(const DicomSeries& series, bool names_files, const Warn& warn);

}  // namespace voxflow
