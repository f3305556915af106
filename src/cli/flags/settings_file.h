#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace voxflow {

/// The `key = value` lines of a file, in order, with keys in lower case and values without quotes.
/// Throws a DataError if it cannot be read, or a UsageError.
std::vector<std::pair<std::string, std::string>> read_settings(const std::filesystem::path& file);

}  // namespace voxflow
