#pragma once
// What this process is, and what it may use.

#include <cstddef>
#include <filesystem>

namespace voxflow {

int process_id();
/// As it was typed.
const char* program_name();
bool stderr_is_terminal();

/// The cores that this process's affinity allows, which is what a cluster's scheduler grants.
int usable_cores();
/// `ulimit -v` and `ulimit -f` in bytes; the largest number if there is no limit.
std::size_t address_space_limit();
std::size_t file_size_limit();

/// voxflow's folder under the one that an XDG variable names, or else under `in_home`; empty if there is no home.
std::filesystem::path user_folder(const char* variable, const char* in_home);

}  // namespace voxflow
