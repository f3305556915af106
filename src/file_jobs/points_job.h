#pragma once

#include "io/image/read.h"
#include "io/points/point_list.h"

namespace voxflow {

struct PointsJob {
  std::vector<std::filesystem::path> transforms;
  std::filesystem::path input;
  std::filesystem::path output;
  bool from_fixed = true;
  std::optional<Coordinates> coordinates{};
  std::optional<Coordinates> output_coordinates{};
  std::optional<PointFormat> format{};
  /// The images that voxel indices refer to; may be empty.
  std::filesystem::path fixed{};
  std::filesystem::path moving{};
  ReadOptions fixed_reading{};
  ReadOptions moving_reading{};
};

struct PointsOutcome {
  std::size_t count = 0;                       ///< Of the points that were placed.
  Coordinates coordinates = Coordinates::Lps;  ///< Of the output.
};

PointsOutcome move_point_file(const PointsJob& job, const Warn& warn);

}  // namespace voxflow
