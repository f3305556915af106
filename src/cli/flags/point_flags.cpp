#include "cli/flags/point_flags.h"

namespace voxflow {

Flag coordinates_flag() {
  return {
      "coordinates", "KIND",
      "of points whose file does not state them: lps or ras (millimetres), voxel (indices from 0) or voxel1 (from 1)"};
}

std::optional<Coordinates> coordinates_option(const Arguments& arguments, const std::string& flag) {
  return arguments.parsed(flag, "one of lps, ras, voxel, voxel1", parse_coordinates);
}

}  // namespace voxflow
