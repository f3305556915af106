#pragma once

#include <filesystem>

#include "io/points/point_list.h"
#include "solver/guide/guidance.h"

namespace voxflow {

struct PairJob;

/// An empty path is not given. Points and labels are given for both volumes, or for neither.
struct GuidanceFiles {
  std::filesystem::path fixed_points{};
  std::filesystem::path moving_points{};
  std::filesystem::path fixed_labels{};
  std::filesystem::path moving_labels{};
  std::filesystem::path rigid_mask{};
  std::filesystem::path incompressible_mask{};
  std::optional<Coordinates> coordinates{};

  /// Each with the name of its member.
  std::vector<std::pair<std::string, std::filesystem::path>> given() const;
};

/// Voxel indices refer to the job's first two volumes.
LandmarkPairs read_landmarks(const PairJob& job, const std::filesystem::path& fixed,
                             const std::filesystem::path& moving, std::optional<Coordinates> coordinates,
                             const Warn& warn);

Guidance read_guidance(const PairJob& job, const Warn& warn);

/// From the headers alone.
GuidanceShape read_guidance_shape(const PairJob& job, const Warn& warn);

}  // namespace voxflow
