#pragma once

#include <string>

#include "core/summary.h"

namespace voxflow {

/// An SVG element with one curve for each pyramid level. The page's style sheet colours it.
std::string energy_chart(const Summary& summary);

}  // namespace voxflow
