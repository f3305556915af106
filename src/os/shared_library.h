#pragma once

#include <filesystem>

namespace voxflow {

/// A function of the library with this name or path, which stays loaded. Null if either cannot be had.
void* find_function(const std::filesystem::path& library, const char* function);

/// The program or library that this code is part of; empty if the system does not tell.
std::filesystem::path own_binary();

}  // namespace voxflow
