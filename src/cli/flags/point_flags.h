#pragma once

#include "cli/flags/flags.h"
#include "io/points/point_list.h"

namespace voxflow {

/// --coordinates, for every command that reads points.
Flag coordinates_flag();
std::optional<Coordinates> coordinates_option(const Arguments& arguments, const std::string& flag = "coordinates");

}  // namespace voxflow
