#pragma once
// GDCM's reader, kept from what makes it abort. For a helper process.

#include <gdcmReader.h>

#include <filesystem>
#include <string>

namespace voxflow::dicom {

enum class Reach { header, pixels };

/// Fails unless the file reaches that far.
bool parse(gdcm::Reader& reader, const std::filesystem::path& path, Reach reach);

/// Refuses a file whose pixels are compressed in a way that GDCM does not know.
void require_known_syntax(const std::filesystem::path& path);

}  // namespace voxflow::dicom
