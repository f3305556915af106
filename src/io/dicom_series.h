#pragma once

#include <vector>

#include "core/error.h"
#include "io/image.h"

namespace voxflow {

/// The one series among `paths`, or the one with that UID, as rescaled floats. Other files are passed over.
ImageFile open_dicom_series(const std::vector<std::filesystem::path>& paths, const std::string& series_uid,
                            const Warn& warn);

}  // namespace voxflow
