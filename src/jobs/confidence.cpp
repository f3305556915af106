#include "jobs/confidence.h"

#include <algorithm>

#include "core/numerics/percentile.h"
#include "field/apply.h"
#include "field/compose.h"
#include "field/invert.h"
#include "field/measure/expected_error.h"
#include "solver/guide/marks.h"
#include "solver/pyramid/canonical_voxels.h"

namespace voxflow {
namespace {

Guidance reversed_guidance(Device& device, const Pair& pair, const Registration& result) {
  Guidance guidance = pair.guidance;
  guidance.gives_start = false;
  if (guidance.landmarks) std::swap(guidance.landmarks->fixed, guidance.landmarks->moving);
  if (const auto& maps = pair.guidance.labels)
    guidance.labels = std::make_shared<const LabelMaps>(LabelMaps{(*maps)[1], (*maps)[0]});
  if (!guidance.rigid_mask && !guidance.incompressible_mask) return guidance;
  const Grid& grid = pair.moving.grid;
  const Chain back{invert_field(device, result.field, grid, result.summary.alignment).field};
  for (std::optional<Named<Volume>>* mask : {&guidance.rigid_mask, &guidance.incompressible_mask}) {
    if (!*mask) continue;
    const Applied moved = apply_chain(device, back, **mask, grid, {Interpolation::Nearest, {}, 0});
    *mask = {Volume(moved.image), (*mask)->name};
  }
  return guidance;
}

/// It shares only the start with the result, and so makes errors of its own.
Field backward_field(Device& device, const Pair& pair, const Registration& result,
                     const std::function<void(double)>& progress) {
  Pair reversed{pair.moving, pair.fixed, pair.moving_mask, pair.fixed_mask};
  for (const auto& [fixed, moving, weight] : pair.further_channels)
    reversed.further_channels.push_back({moving, fixed, weight});
  reversed.start = inverse(result.summary.alignment);
  if (const Field* start = std::get_if<Field>(&pair.start))
    reversed.start = invert_field(device, *start, pair.moving.grid).field;
  reversed.guidance = reversed_guidance(device, pair, result);
  Options options = result.options;
  options.align = Align::None;
  return register_pair(device, reversed, options, {}, {.progress = progress}).field;
}

/// With a range of about 1 around 0, and NaN where it is missing or masked out.
Volume comparable(const Volume& volume, const std::optional<Volume>& mask) {
  Volume scaled = mask ? mask_on(*mask, volume.grid) : Volume(volume.grid);
  const std::span<float> values = scaled.writable();
  const std::span<const float> given = volume.voxels();
  for (std::size_t at = 0; at < values.size(); ++at) {
    const bool is_hidden = (mask && values[at] == 0) || given[at] == volume.padding || !std::isfinite(given[at]);
    values[at] = is_hidden ? NAN : given[at];
  }
  constexpr int sample_size = 1 << 16;
  const CanonicalVoxels voxels(scaled);
  std::vector<double> sample;
  for (int number = 0; number < sample_size; ++number) {
    if (const float value = voxels.at(voxels.scattered(number)); !std::isnan(value)) sample.push_back(value);
  }
  const double median = percentile_of(sample, 50);
  double range = percentile_of(sample, 99.9) - percentile_of(sample, 0.1);
  // Sparse spots lie beyond those percentiles.
  if (range == 0) range = percentile_of(sample, 100) - percentile_of(sample, 0);
  for (float& value : values) value = static_cast<float>((value - median) / range);
  return scaled;
}

}  // namespace

Volume confidence_of(Device& device, const Pair& pair, const Registration& result,
                     const std::function<void(double)>& progress) {
  const Grid& grid = pair.fixed.grid;
  const Field round_trip = compose_chain(device, {result.field, backward_field(device, pair, result, progress)}, grid);
  const Volume warped(
      apply_chain(device, {result.field}, comparable(pair.moving, pair.moving_mask), grid, {.fill = NAN}).image);
  return expected_error_of(
      device, {comparable(pair.fixed, pair.fixed_mask), warped, result.field, result.summary.alignment, round_trip});
}

}  // namespace voxflow
