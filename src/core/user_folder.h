#pragma once

#include <cstdlib>
#include <filesystem>

namespace voxflow {

/// voxflow's folder under the one that an XDG variable names, or else under `in_home`; empty if there is no home.
inline std::filesystem::path user_folder(const char* variable, const char* in_home) {
  if (const char* base = std::getenv(variable); base != nullptr && *base != 0)
    return std::filesystem::path(base) / "voxflow";
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != 0)
    return std::filesystem::path(home) / in_home / "voxflow";
  return {};
}

}  // namespace voxflow
