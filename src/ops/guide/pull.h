#pragma once

#include <vector>

#include "ops/arguments.h"
#include "ops/data_term/quadratic_form.h"

namespace voxflow {

/// Where a guide wants each voxel to go, and how much. Both are floats.
struct Pull {
  Planes way;     ///< Three planes.
  Planes weight;  ///< From 0 to 1.
};

/// Adds ½·stiffness·weight·|y − base − way|² to the form.
void add_pull(Device& device, const Pull& pull, double stiffness, QuadraticForm& form);

/// The mean of ½·weight·|way|².
double pull_energy(Device& device, const Pull& pull);

/// Mirrored in cl/guide/pull_of_points.cl.
struct PointPull {
  PerAxis position;  ///< In voxels.
  PerAxis way;
};

/// Each point has the share k = (1 − s²)³ in a voxel that lies s < 1 times the `radius` away. The way is
/// Σ k·way / max(Σ k, 1), and the weight min(Σ k, 1).
Pull pull_of_points(Device& device, const Size3& size, std::vector<PointPull> points, const Vec3& radius);

/// Mirrored in cl/guide/pull_of_bodies.cl.
struct BodyMotion {
  Map field{};       ///< From a voxel's index to the vector that it should have.
  float weight = 0;  ///< 1, or 0 to leave the body alone.
};

/// `bodies` holds an index into `motions` for each voxel. `free_axes` is 0 along an axis without motion.
Pull pull_of_bodies(Device& device, const Planes& bodies, const std::vector<BodyMotion>& motions, const Planes& field,
                    const Vec3& free_axes);

}  // namespace voxflow
