#pragma once

#include <string_view>

namespace voxflow {

/// Keeps files from getting the number of a closed standard stream, and with it that stream's text. Writing to a closed
/// stdout still fails. Call it first in `main`.
void reserve_standard_streams();

/// Loses the text if stderr is closed, full or a pipe that nobody reads, as that is no reason to lose the work.
void write_to_stderr(std::string_view text) noexcept;

}  // namespace voxflow
