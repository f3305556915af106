#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

/// In lower case, and with the extension before a final ".gz": ".nii.gz".
std::string extension_of(const std::filesystem::path& path);

/// Reads the header of a file or folder in any format. Faults and warnings do not name `path`.
ImageFile open_image(const std::filesystem::path& path, const std::string& series_uid, const Warn& warn);

/// The files among which a DICOM file or folder has its images; none if `path` is in another format.
std::vector<std::filesystem::path> dicom_files_at(const std::filesystem::path& path);

/// A file with its header or data file, or the slices in a folder.
std::vector<std::filesystem::path> files_of_input(const std::filesystem::path& input);
/// Likewise, but just `input` if it cannot be read.
std::vector<std::filesystem::path> known_files_of_input(const std::filesystem::path& input);

}  // namespace voxflow
