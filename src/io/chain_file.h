#pragma once

#include <filesystem>

#include "core/chain.h"
#include "core/error.h"

namespace voxflow {

/// The transforms in these files, in order: linear ones, and fields whose header states their convention.
/// Throws a DataError that names the file.
Chain read_chain(const std::vector<std::filesystem::path>& paths, const Warn& warn);

}  // namespace voxflow
