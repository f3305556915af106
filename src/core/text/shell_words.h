#pragma once

#include <string>
#include <vector>

namespace voxflow {

/// One line of valid UTF-8 that Bash splits into exactly these words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace voxflow
