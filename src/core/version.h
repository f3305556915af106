#pragma once

#include <string_view>

namespace voxflow {

std::string_view version();

}  // namespace voxflow
