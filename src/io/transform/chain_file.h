#pragma once

#include <filesystem>

#include "core/chain.h"
#include "core/error.h"

namespace voxflow {

/// The transforms in these files, in order: linear ones, the parts of composites, and fields whose header
/// states their convention. Throws a DataError that names the file, also for a field beside the alignment that it
/// holds.
Chain read_chain(const std::vector<std::filesystem::path>& paths, const Warn& warn);

/// Likewise one file, if it is linear or a field that linear transforms may follow, as in the composites of ANTs.
Transform read_as_one(const std::filesystem::path& path, const Warn& warn);

}  // namespace voxflow
