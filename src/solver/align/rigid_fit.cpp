#include "solver/align/rigid_fit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numerics/normal_equations.h"
#include "core/text/spelling.h"
#include "ops/basic/transfer.h"
#include "ops/field/strain.h"
#include "ops/image/blur.h"
#include "ops/image/histogram.h"
#include "ops/image/intensity.h"
#include "ops/image/pyramid.h"
#include "solver/pyramid/levels.h"

namespace voxflow {
namespace {

/// The detail that is compared, between two blurs; in voxels of a level. Finer is noise, and broader is shading.
struct FitBand {
  double fine_sigma;
  double broad_sigma;
  double margin;  ///< A blur that meets the border shifts the image inwards.
};

// Fine detail fixes a pose best. Coarse levels need reach instead, and all of their few voxels.
constexpr FitBand finest_band{0.6, 2, 3};
constexpr FitBand coarse_band{1, 4, 1};
/// Six parameters gain nothing from more.
constexpr std::size_t most_fitted_voxels = 1 << 22;
constexpr double fewest_fitted_across = 8;
/// A coarse level on which a mask leaves fewer voxels would mislead.
constexpr double fewest_guiding_voxels = 100;
constexpr int most_fit_steps = 40;
/// Of intensities that run from 0 to 1.
constexpr double first_residual_limit = 0.25;
constexpr double least_residual_limit = 1e-3;
constexpr double limit_in_deviations = 4;
// A level ends with a step below these, in its voxels.
constexpr double coarse_resting_step = 0.02;
constexpr double fine_resting_step = 0.001;

double step_product(const RigidStep& a, const RigidStep& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// With turns as arcs at that radius, so that all six are lengths. What the images leave open stays zero.
RigidStep gauss_newton_step(const RigidSums& sums, double radius) {
  const auto& matrix = sums.matrix;
  const auto unit = [&](int entry) { return entry < 3 ? 1 : 1 / radius; };
  const double damping = 1e-6 * (matrix[0][0] + matrix[1][1] + matrix[2][2]);
  std::vector system(6, std::vector<double>(7));
  for (int row = 0; row < 6; ++row) {
    for (int column = row; column < 6; ++column) system[row][column] = matrix[row][column] * unit(row) * unit(column);
    system[row][row] += damping;
    system[row][6] = -sums.right[row] * unit(row);
  }
  RigidStep step;
  std::ranges::copy(solve_normal_equations(std::move(system)), step.begin());
  return step;
}

/// Noise and outliers make the steps too short by a steady factor, which two of them show (Barzilai and Borwein, 1988).
double next_stride(double stride, const RigidStep& last, const RigidStep& step) {
  RigidStep change;
  std::ranges::transform(last, step, change.begin(), std::minus{});
  const double factor = step_product(last, change) / step_product(change, change);
  return factor > 0 ? std::clamp(stride * factor, 0.5, 8.0) : stride;
}

Affine motion_of_step(const Grid& grid, const RigidStep& step, double stride, double radius) {
  const Affine from_axes{grid.direction, grid.center()};
  const Affine along_axes{Mat3::rotation(stride / radius * Vec3(step[3], step[4], step[5])),
                          stride * Vec3(step[0], step[1], step[2])};
  return from_axes * along_axes * inverse(from_axes);
}

Planes leased_copy(Device& device, const Image& volume) {
  const Buffer dense = device.lease(volume.grid.voxels() * sizeof(float));
  device.write(dense, std::as_bytes(volume.plane()));
  Planes values = device.lease(canonical(volume.grid).size, 1);
  unpack(device, dense, volume.grid, values, 0, volume.padding.value_or(NAN));
  return values;
}

/// Fills the missing voxels of `values`, and returns the mask that marks them.
Planes filled_gaps(Device& device, const Planes& values, const Vec3& spacing) {
  const Planes distances = device.lease_like(values);
  Planes mask = device.lease_like(values);
  fill_missing(device, values, spacing, distances);
  mark_gaps(device, values, distances, 0, {}, mask, device.lease_like(values));
  return mask;
}

/// From 0 to 1 and without gaps, or empty if it is blank. Blurs still see what the mask hides.
MaskedImage scaled_for_fit(Device& device, const Volume& volume, const std::optional<Volume>& mask) {
  const Grid grid = canonical(volume.grid);
  const Planes values = leased_copy(device, volume);
  constexpr double clipped_share = 0.001;
  Quantiles range = quantiles(device, values, clipped_share, 1 - clipped_share);
  if (range.low == range.high) range = quantiles(device, values, 0, 1);
  if (range.low == range.high) return {};
  MaskedImage scaled{device.lease_like(values)};
  if (range.finite_voxels < grid.voxels()) scaled.mask = filled_gaps(device, values, grid.spacing);
  normalise(device, values, range.low, range.high, scaled.image);
  if (!mask) return scaled;
  const Planes chosen = leased_copy(device, volume);
  exclude(device, leased_copy(device, *mask), canonical(mask->grid).world_to_index() * grid.index_to_world(), chosen);
  if (quantiles(device, chosen, 0, 1).finite_voxels == 0) return {};
  scaled.mask = filled_gaps(device, chosen, grid.spacing);
  return scaled;
}

Volume known_waves(const Grid& grid, const Affine& map) {
  std::vector<float> values;
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) {
      for (int x = 0; x < grid.size[0]; ++x) {
        const Vec3 at = map(Vec3(x, y, z));
        values.push_back(static_cast<float>(std::cos(0.6 * at[0]) + std::cos(0.7 * at[1]) + std::cos(0.8 * at[2])));
      }
    }
  }
  return {grid, values};
}

}  // namespace

bool RigidFitter::has_room(const Device& device, const Grid& largest) {
  // Both pyramids with their masks, the gradients, and the steps between.
  constexpr std::size_t planes = 20;
  const Size3 size = canonical(largest).size;
  if (!Layout::can_hold(size)) return false;
  const std::size_t plane = Planes{.layout = Layout(size)}.bytes();
  return planes * plane + (1 << 20) <= device.free_bytes() && 3 * plane <= device.info().largest_buffer_bytes;
}

RigidFitter::RigidFitter(Device& device, const Volume& reference, const std::optional<Volume>& mask, double grain)
    : device_(device), arena_(device, {}) {
  const Grid grid = canonical(reference.grid);
  spacings_ = {grain * grid.finest_spacing()};
  while (coarsened(grid, spacings_[0]).voxels() > most_fitted_voxels) spacings_[0] *= 1.25;
  while (mean_extent(grid) >= 2 * spacings_.back() * fewest_fitted_across) spacings_.push_back(2 * spacings_.back());
  for (const FitLevel& level : pyramid_of(reference, mask, spacings_.size())) {
    const Planes gradient = device.lease(level.grid.size, 3);
    world_gradient(device, level.image, 0, inverse(Mat3::diagonal(level.grid.spacing)), gradient);
    reference_.push_back({level, gradient, level.grid.spacing});
    grids_.push_back(level.grid);
  }
}

std::vector<RigidFitter::FitLevel> RigidFitter::pyramid_of(const Volume& volume, const std::optional<Volume>& mask,
                                                           std::size_t levels) {
  MaskedImage plain = scaled_for_fit(device_, volume, mask);
  std::vector<FitLevel> pyramid;
  for (std::size_t level = 0; plain.image && level < levels; ++level) {
    const Grid grid = coarsened(canonical(volume.grid), spacings_[level]);
    for (Planes* planes : {&plain.image, &plain.mask}) {
      if (*planes && planes->size() != grid.size) *planes = reduce_resolution(device_, *planes, grid.size);
    }
    const FitBand& band = level == 0 ? finest_band : coarse_band;
    Vec3 in_voxels;
    Vec3 margins;
    for (int axis = 0; axis < 3; ++axis) {
      in_voxels[axis] = spacings_[level] / grid.spacing[axis];
      margins[axis] = std::min(band.margin * in_voxels[axis], (grid.size[axis] - 1) / 4.0);
    }
    const Planes smooth = device_.lease_like(plain.image);
    blur(device_, plain.image, band.fine_sigma * in_voxels, smooth);
    const Planes detail = subtract_blurred(device_, smooth, 1, band.broad_sigma * in_voxels, Format::Float);
    pyramid.push_back({{{detail, plain.mask}, margins}, grid});
  }
  return pyramid;
}

FitResidual RigidFitter::residual_at(std::size_t level, const FitLevel& frame, const Affine& pose) const {
  return {frame.grid.world_to_index() * pose * grids_[level].index_to_world(), level == 0};
}

bool RigidFitter::descend(std::size_t level, const FitLevel& frame, Affine& pose, double& gain) {
  const double radius = mean_extent(grids_[level]) / 2;
  const double resting_step = spacings_[level] * (level == 0 ? fine_resting_step : coarse_resting_step);
  double limit = first_residual_limit;
  double stride = 1;
  RigidStep last{};
  for (int number = 0; number < most_fit_steps; ++number) {
    FitResidual residual = residual_at(level, frame, pose);
    residual.gain = gain;
    residual.limit = limit;
    const RigidSums sums = rigid_sums(device_, reference_[level], frame, residual);
    if (!(sums.gain > 0) || (level > 0 && sums.voxels < fewest_guiding_voxels)) return false;
    const RigidStep step = gauss_newton_step(sums, radius);
    const double length = std::sqrt(step_product(step, step));
    if (!std::isfinite(length)) return false;
    // The first step has other weights than the rest.
    if (number > 1) stride = next_stride(stride, last, step);
    // The gradient says nothing of what lies farther than a voxel or two.
    stride = std::min(stride, 2 * spacings_[level] / length);
    pose = pose * motion_of_step(grids_[level], step, stride, radius);
    if (number > 0 && stride * length < resting_step) return true;
    gain = sums.gain;
    limit = std::max(limit_in_deviations * sums.deviation, least_residual_limit);
    last = step;
  }
  return false;
}

RigidFit RigidFitter::figures(const FitLevel& frame, const Affine& pose) {
  const auto sums_at = [&](const Affine& own) {
    FitResidual residual = residual_at(0, frame, own);
    residual.is_cubic = false;
    return rigid_sums(device_, reference_[0], frame, residual);
  };
  const RigidSums after = sums_at(pose);
  return {pose, sums_at({}).correlation, after.correlation, after.overlap};
}

RigidFit RigidFitter::fit(const Volume& frame, const Affine& start) {
  const std::vector<FitLevel> pyramid = pyramid_of(frame, {}, reference_.size());
  if (pyramid.empty()) return {start};
  Affine pose = start;
  double gain = 1;
  bool has_converged = false;
  for (std::size_t level = pyramid.size(); level-- > 0;) has_converged = descend(level, pyramid[level], pose, gain);
  RigidFit found = figures(pyramid[0], pose);
  found.has_converged = has_converged;
  return found;
}

RigidFit RigidFitter::measure(const Volume& frame, const Affine& pose) {
  const std::vector<FitLevel> pyramid = pyramid_of(frame, {}, reference_.empty() ? 0 : 1);
  return pyramid.empty() ? RigidFit{pose} : figures(pyramid[0], pose);
}

void require_known_rigid_motion(Device& device) {
  const Grid grid{{21, 18, 15}};
  const Affine motion{Mat3::rotation({0.02, -0.03, 0.04}), {0.6, -0.5, 0.2}};
  const Affine found = RigidFitter(device, known_waves(grid, motion), {}, 1).fit(known_waves(grid, {})).pose;
  const double error = std::max(norm(found({}) - motion({})), norm(found(grid.center()) - motion(grid.center())));
  if (error < 0.1) return;
  throw DeviceError(fmt::format("{} computes wrongly: it misses a known motion by {:.2f} voxel; try another {} or {}",
                                device.info().name, error, setting("kernels"), setting("device")));
}

}  // namespace voxflow
