#pragma once

#include <string_view>

#include "core/error.h"

namespace voxflow {

/// The seconds in a unit of time as people spell it, or 0 if it is none.
double seconds_per(std::string_view unit);

/// A step without a unit is in seconds. One in an unknown unit gives 0, which stands for no step, and a warning.
double time_step_in_seconds(double step, std::string_view unit, const Warn& warn);

}  // namespace voxflow
