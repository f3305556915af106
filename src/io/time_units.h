#pragma once

#include <string_view>

namespace voxflow {

/// The seconds in a unit of time as people spell it, or 0 if it is none.
double seconds_per(std::string_view unit);

}  // namespace voxflow
