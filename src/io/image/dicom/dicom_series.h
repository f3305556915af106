#pragma once

#include <map>
#include <vector>

#include "core/error.h"
#include "io/image/dicom/dicom_file.h"

namespace voxflow {

using DicomSeries = std::vector<DicomFile>;
/// By UID.
using DicomArchive = std::map<std::string, DicomSeries>;

/// Other files are passed over. Refuses a set that has no image, and says what it has.
DicomArchive find_dicom_series(const std::vector<std::filesystem::path>& paths, const Warn& warn);
/// A line for each series, for a message.
std::string dicom_listing(const DicomArchive& found);
bool is_localizer(const DicomFile& file);
/// Drops scout views and copies.
void tidy_dicom_series(DicomSeries& series);
/// The only one, or the one with that UID; tidied.
DicomSeries choose_dicom_series(const DicomArchive& found, const std::string& uid);
/// Without doses, segmentations and scout views, unless it has nothing else.
DicomArchive without_companions(const DicomArchive& found, const Warn& warn);

}  // namespace voxflow
