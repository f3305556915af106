#include "solver/pyramid/preparation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/image/hounsfield.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/image/blur.h"
#include "ops/image/intensity.h"
#include "solver/pyramid/padded_air.h"

namespace voxflow {
namespace {

/// Of the finite voxels.
constexpr double largest_cut_out_share = 0.1;
/// How far hidden intensities may widen the range on each side, in widths of the range within the mask.
constexpr float most_widening = 4;
/// In voxels. An edge has two sides, and comparing only one of them would bias it.
constexpr double rim_of_mask = 2;
/// A voxel is not compared once this share of it comes from deep in a gap. Its gradient takes far more from there.
constexpr double most_gap_share = 0.001;
/// In voxels; about what smoothing and interpolation spread on the finest level.
constexpr double gap_sigma = 0.6;

Quantiles range_of(Device& device, const PlanesInParts& voxels, double darkest_share, double brightest_share) {
  const Quantiles range = quantiles(device, voxels, darkest_share, 1 - brightest_share);
  // A few small objects on an even background lie wholly beyond the percentiles.
  return range.finite_voxels > 0 && range.low == range.high ? quantiles(device, voxels, 0, 1) : range;
}

Quantiles unmasked_range(Device& device, const SurveyTask& task, double clipped) {
  const Quantiles range = range_of(device, task.unmasked, clipped, clipped);
  const double present = static_cast<double>(range.finite_voxels) / static_cast<double>(task.grid.voxels());
  if (!(task.volume.padding.value_or(0) < densest_air) || present <= 2 * clipped) return range;
  // CT padding is mostly air. If it did not count, more bone would escape clipping than in the whole scan.
  return range_of(device, task.unmasked, clipped, clipped / present);
}

void hide(Device& device, const Volume& mask, const Grid& grid, const Planes& values) {
  exclude(device, upload(device, mask), canonical(mask.grid).world_to_index() * grid.index_to_world(), values);
}

/// Filled values reach their surroundings through every blur, and the other volume has none like them. So the mask
/// goes far below 0 in a gap, and any blur of it shuts out the voxels that the same blur of the image spoils.
void fill_gaps(Device& device, const Planes& raw, const Grid& grid, const Survey& survey, const MaskedImage& image,
               const Planes& scratch) {
  const Vec3 spacing = (1 / grid.finest_spacing()) * grid.spacing;
  const Planes distances = scratch.like(raw);
  const Planes& deep = image.image;
  const Planes near_deep = scratch.like(deep);
  fill_missing(device, raw, spacing, distances);
  mark_gaps(device, raw, distances, 1.01 * std::ranges::max(spacing.values), survey.air, image.mask, deep);
  if (survey.has_loose_gaps) return combine(device, 1, image.mask, -0.5, deep, image.mask);
  blur(device, deep, {gap_sigma, {1, 1, 1}}, near_deep, deep);
  combine(device, 1, image.mask, -0.5 / most_gap_share, near_deep, image.mask);
}

/// `room` and `scratch` are one float plane each.
void confine_to_mask(Device& device, const Volume& mask, const Grid& grid, const Planes& trust, const Planes& room,
                     const Planes& scratch) {
  device.zero(room.buffer, room.bytes());
  hide(device, mask, grid, room);
  fill_missing(device, room, {1, 1, 1}, scratch.like(room));
  confine(device, scratch.like(room), rim_of_mask, trust);
}

Looseness looseness_of(const Survey& survey) {
  if (survey.hidden == Hidden::Context) return Looseness::Context;
  return survey.has_loose_gaps ? Looseness::Gaps : Looseness::None;
}

}  // namespace

void unpack_raw(Device& device, const Buffer& dense, const Volume& volume, const Volume* mask, const Grid& grid,
                const Planes& raw) {
  const Grid own_grid = canonical(volume.grid);
  const Planes own = own_grid == grid ? raw : device.allocate(own_grid.size, 1);
  unpack(device, dense, volume.grid, own, 0, volume.padding.value_or(NAN));
  if (own_grid != grid) resample(device, own, own_grid.world_to_index() * grid.index_to_world(), {}, {}, NAN, raw);
  if (mask != nullptr) hide(device, *mask, grid, raw);
}

Survey survey_volume(Device& device, const SurveyTask& task, const Options& options) {
  const double clipped = options.clip_percent / 100;
  const Quantiles all = unmasked_range(device, task, clipped);
  const Quantiles kept = task.masked ? range_of(device, task.masked, clipped, clipped) : all;
  if (kept.finite_voxels == 0) {
    throw UnusableVolume(task.role, task.channel,
                         task.masked        ? "no voxel with a finite value lies in its mask"
                         : task.channel > 0 ? "no voxel with a finite value lies within the first channel"
                                            : "no voxel has a finite value");
  }
  const bool is_loose = options.edges == Edges::Loose;
  const auto survey = [&](float low, float high, Hidden hidden) {
    // What a mask cuts out may be anything, even beside air.
    const auto air = hidden == Hidden::CutOut ? std::nullopt : padded_air(task.volume, task.other);
    return Survey{std::min(low, air.value_or(low)),
                  high,
                  kept.finite_voxels,
                  hidden,
                  air,
                  is_loose && 2 * all.finite_voxels < task.grid.voxels()};
  };
  const auto hidden = static_cast<double>(all.finite_voxels - kept.finite_voxels);
  if (hidden == 0) return survey(all.low, all.high, Hidden::None);
  if (!is_loose || hidden <= largest_cut_out_share * static_cast<double>(all.finite_voxels))
    return survey(kept.low, kept.high, Hidden::CutOut);
  // The other volume may have no mask, and both must be clipped alike.
  const float reach = kept.low < kept.high ? most_widening * (kept.high - kept.low) : INFINITY;
  return survey(std::max(all.low, kept.low - reach), std::min(all.high, kept.high + reach), Hidden::Context);
}

void prepare_image(Device& device, const Planes& raw, const Volume* mask, const Grid& grid, const Survey& survey,
                   double sigma, const MaskedImage& image, const Planes& scratch) {
  if (image.mask) fill_gaps(device, raw, grid, survey, image, scratch);
  const Planes sharp = sigma > 0 ? scratch.like(image.image) : image.image;
  normalise(device, raw, survey.low, survey.high, sharp);
  if (sigma > 0) blur(device, sharp, {sigma, {1, 1, 1}}, image.image, sharp);
  if (survey.hidden == Hidden::Context) confine_to_mask(device, *mask, grid, image.mask, raw, scratch);
}

std::vector<ChannelUse> plan_channels(const std::vector<SurveyedChannel>& channels, const Warn& warn) {
  std::vector<ChannelUse> uses;
  double total = 0;
  for (const auto& [fixed, moving, weight] : channels) {
    const bool is_blank = fixed.is_blank() || moving.is_blank();
    uses.push_back({is_blank ? 0 : weight, std::max(looseness_of(fixed), looseness_of(moving))});
    total += uses.back().weight;
    if (!is_blank || !warn) continue;
    warn(fmt::format("the {} volume{} is blank, so it shows no motion", fixed.is_blank() ? "fixed" : "moving",
                     channels.size() > 1 ? fmt::format(" of channel {}", uses.size()) : ""));
  }
  for (ChannelUse& use : uses) use.weight = total > 0 ? use.weight / total : 0;
  return uses;
}

}  // namespace voxflow
