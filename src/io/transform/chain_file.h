#pragma once

#include <filesystem>

#include "core/chain.h"
#include "core/error.h"

namespace voxflow {

/// The transforms in these files, in order: linear ones, B-splines, the parts of composites, and fields whose header
/// states their convention. Each name is a `ChainEntry`. Throws a DataError that names the file, also for a field
/// beside the alignment that it holds.
Chain read_chain(const std::vector<std::filesystem::path>& paths, const Warn& warn);

/// The chain of one file, if it is linear or a field that linear transforms may follow, as in the composites of ANTs.
Transform as_one(Chain chain, const std::filesystem::path& path);

inline Transform read_as_one(const std::filesystem::path& path, const Warn& warn) {
  return as_one(read_chain({path}, warn), path);
}

}  // namespace voxflow
