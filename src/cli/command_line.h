#pragma once

#include <string>
#include <vector>

namespace voxflow {

/// The words that started this process, with the program's name first.
std::vector<std::string> command_line();

}  // namespace voxflow
