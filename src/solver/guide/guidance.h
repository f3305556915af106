#pragma once

#include <array>
#include <memory>
#include <optional>

#include "core/error.h"
#include "core/image/volume.h"
#include "core/landmarks.h"
#include "field/measure/label_map.h"

namespace voxflow {

/// The fixed volume's, and the moving volume's.
using LabelMaps = std::array<Named<LabelMap>, 2>;

/// What the user knows of a pair besides its images. Maps and masks may lie on any grid, and are zero beyond it.
struct Guidance {
  std::optional<Named<LandmarkPairs>> landmarks{};  ///< Unplaced pairs do not count.
  std::shared_ptr<const LabelMaps> labels{};        ///< Only the labels that both have count.
  /// On the fixed volume. Voxels of one value that touch are one body.
  std::optional<Named<Volume>> rigid_mask{};
  std::optional<Named<Volume>> incompressible_mask{};  ///< On the fixed volume.
  bool gives_start = true;                             ///< Unless the pair has a start of its own.
};

/// All of it that the need for memory depends on.
struct GuidanceShape {
  bool has_landmarks = false;
  std::optional<std::array<Grid, 2>> labels{};
  std::optional<Grid> rigid_mask{};
  std::optional<Grid> incompressible_mask{};
};

GuidanceShape shape_of(const Guidance& guidance);

/// Of that shape, without points and voxels.
Guidance hollow_guidance(const GuidanceShape& shape);

/// What it takes on the host, beside a fixed and a moving volume on these grids.
std::size_t host_bytes_of(const GuidanceShape& shape, const Grid& fixed, const Grid& moving, bool in_blocks);

}  // namespace voxflow
