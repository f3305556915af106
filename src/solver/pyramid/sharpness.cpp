#include "solver/pyramid/sharpness.h"

#include <algorithm>
#include <cmath>

#include "ops/image/blur.h"
#include "solver/pyramid/rescale.h"

namespace voxflow {
namespace {

/// In voxels. A narrower Gaussian changes next to nothing, and a wider one would need too large a halo.
constexpr double least_matching_sigma = 0.35;
constexpr double most_matching_sigma = 8;

/// Moving voxels that are this much longer than the fixed ones cannot be interpolated without aliasing. So both volumes
/// are smoothed by so many of them.
constexpr double aliasing_length = 2.2;
constexpr double sigma_against_aliasing = 0.5;

/// In voxels squared: a voxel is a mean over its own length, and is then smoothed.
double variance_of_voxel(double sigma) {
  const std::vector<double> weights = gaussian_weights(sigma, 1000);
  double sum = 0;
  double moment = 0;
  for (auto distance = -std::ssize(weights) / 2; const double weight : weights) {
    sum += weight;
    moment += weight * static_cast<double>(distance * distance);
    ++distance;
  }
  return 1.0 / 12 + moment / sum;
}

/// For each axis, in voxels of `own`. The other's voxel is measured through its centre, so thick slices that are
/// tilted a little against each other ask for no blur within them.
Vec3 missing_blur(const Options& options, const Grid& own, Grid other, const Mat3& own_to_other, Role role) {
  const double finest = other.finest_spacing();
  for (int axis = 0; axis < 3; ++axis) {
    // The spacing of a single slice says nothing.
    if (other.size[axis] == 1) other.spacing[axis] = finest;
  }
  const Mat3 steps = other.world_to_index().linear * own_to_other * own.index_to_world().linear;
  Vec3 sigmas;
  for (int axis = 0; axis < 3; ++axis) {
    const double length = 1 / norm(steps.column(axis));
    if (own.size[axis] == 1) continue;
    const bool aliases = (role == Role::Fixed ? length : 1 / length) > aliasing_length;
    const double smoothing = std::max(options.image_sigma, aliases ? sigma_against_aliasing : 0);
    const double wanted = variance_of_voxel(smoothing) * std::pow(std::max(length, 1.0), 2);
    const double sigma = std::sqrt(wanted - variance_of_voxel(options.image_sigma));
    if (sigma >= least_matching_sigma) sigmas[axis] = std::min(sigma, most_matching_sigma);
  }
  return sigmas;
}

void blur_stored(const SolverJob& job, const Vec3& sigmas, StoredPlanes& planes) {
  if (!planes || sigmas == Vec3{}) return;
  Size3 halo;
  for (int axis = 0; axis < 3; ++axis) halo[axis] = static_cast<int>(gaussian_weights(sigmas[axis], 1000).size() / 2);
  const auto blurred = [&](const Box& box) {
    // In place, as a plan that knows no alignment keeps no room for a lasting copy.
    Planes part = planes.load(box);
    const Planes smooth = job.device.lease_like(part);
    blur(job.device, part, sigmas, smooth);
    job.device.copy(smooth.buffer, part.buffer, smooth.bytes());
    return part;
  };
  planes = StoredPlanes::computed(job, planes.size(), planes.components(), planes.format(), blurred, halo);
}

}  // namespace

void match_sharpness(const SolverJob& job, const Level& finest, const Affine& alignment,
                     std::vector<Comparison>& data) {
  if (!job.options.match_sharpness) return;
  const Vec3 of_fixed = missing_blur(job.options, finest.fixed, finest.moving, alignment.linear, Role::Fixed);
  const Vec3 of_moving =
      missing_blur(job.options, finest.moving, finest.fixed, inverse(alignment.linear), Role::Moving);
  for (Comparison& comparison : data) {
    comparison = reduced(job, comparison, finest);
    for (const auto planes : {&StoredImage::image, &StoredImage::mask}) {
      blur_stored(job, of_fixed, comparison.fixed.*planes);
      blur_stored(job, of_moving, comparison.moving.*planes);
    }
  }
}

}  // namespace voxflow
