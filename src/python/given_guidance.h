#pragma once

#include "python/values.h"
#include "solver/guide/guidance.h"

namespace voxflow {

/// The class of voxflow/_guidance.py, before the values of its images are looked at.
class GivenGuidance {
 public:
  /// Needs the GIL, and reads the lists of points.
  GivenGuidance(nb::handle guidance, const Warn& warn);

  Guidance checked() const;

 private:
  std::optional<Named<LandmarkPairs>> landmarks_;
  std::optional<std::array<Named<Image>, 2>> labels_;
  std::optional<Named<Image>> rigid_mask_;
  std::optional<Named<Image>> incompressible_mask_;
};

}  // namespace voxflow
