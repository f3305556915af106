#include "solver/pyramid/survey.h"

#include <algorithm>
#include <cmath>

#include "core/image/hounsfield.h"
#include "solver/pyramid/fences.h"
#include "solver/pyramid/padded_air.h"

namespace voxflow {
namespace {

/// Of the finite voxels.
constexpr double largest_cut_out_share = 0.1;
/// How far hidden intensities may widen the range on each side, in widths of the range within the mask.
constexpr float most_widening = 4;
/// If more of the voxels lie beyond the fences, they are no outliers.
constexpr double largest_outlier_share = 0.01;
/// Nor are they if they widen the range by less than this factor, as the peaks of dense spots do.
constexpr float least_flattening = 4;

Quantiles range_of(Device& device, const PlanesInParts& voxels, const Fences& fences, double darkest_share,
                   double brightest_share) {
  const Quantiles range = quantiles(device, voxels, darkest_share, 1 - brightest_share);
  if (range.finite_voxels == 0) return range;
  // A few small objects on an even background lie wholly beyond the percentiles.
  if (range.low == range.high) return quantiles(device, voxels, 0, 1);
  if (range.low >= fences.low && range.high <= fences.high) return range;
  const Quantiles rest = quantiles(device, voxels, darkest_share, 1 - brightest_share, fences);
  const double share = static_cast<double>(rest.finite_voxels) / static_cast<double>(range.finite_voxels);
  const bool has_outliers =
      share >= 1 - largest_outlier_share && range.high - range.low > least_flattening * (rest.high - rest.low);
  return has_outliers ? Quantiles{rest.low, rest.high, range.finite_voxels} : range;
}

Quantiles unmasked_range(Device& device, const SurveyTask& task, const Fences& fences, double clipped) {
  const Quantiles range = range_of(device, task.unmasked, fences, clipped, clipped);
  const double present = static_cast<double>(range.finite_voxels) / static_cast<double>(task.grid.voxels());
  if (!(task.volume.padding.value_or(0) < densest_air) || present <= 2 * clipped) return range;
  // CT padding is mostly air. If it did not count, more bone would escape clipping than in the whole scan.
  return range_of(device, task.unmasked, fences, clipped, clipped / present);
}

/// A rehearsal takes a volume with a padding value to have missing voxels, and a mask to need the most memory.
Survey presumed_survey(const SurveyTask& task) {
  (task.masked ? task.masked : task.unmasked)([](const Planes&) {});
  return {.high = 1,
          .usable_voxels = task.masked || task.volume.padding ? 0 : task.grid.voxels(),
          .hidden = task.masked ? Hidden::Context : Hidden::None,
          .is_complete = true};
}

}  // namespace

Looseness Survey::looseness() const {
  if (hidden == Hidden::Context) return Looseness::Context;
  return has_loose_gaps ? Looseness::Gaps : Looseness::None;
}

Survey survey_volume(Device& device, const SurveyTask& task, const Options& options) {
  if (device.is_rehearsing()) return presumed_survey(task);
  const double clipped = options.clip_percent / 100;
  const Fences fences = clipped > 0 ? fences_of(task.volume) : Fences{};
  const Quantiles all = unmasked_range(device, task, fences, clipped);
  const Quantiles kept = task.masked ? range_of(device, task.masked, fences, clipped, clipped) : all;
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
    return Survey{options.rescale ? std::min(low, air.value_or(low)) : 0,
                  options.rescale ? high : 1,
                  kept.finite_voxels,
                  hidden,
                  air,
                  is_loose && 2 * all.finite_voxels < task.grid.voxels(),
                  !task.volume.padding && all.finite_voxels == task.grid.voxels(),
                  options.share_range
                      ? quantiles(device, hidden == Hidden::CutOut ? task.masked : task.unmasked, 0.5, 0.5).low
                      : 0};
  };
  const auto hidden = static_cast<double>(all.finite_voxels - kept.finite_voxels);
  if (hidden == 0) return survey(all.low, all.high, Hidden::None);
  if (!is_loose || hidden <= largest_cut_out_share * static_cast<double>(all.finite_voxels))
    return survey(kept.low, kept.high, Hidden::CutOut);
  // The other volume may have no mask, and both must be clipped alike.
  const float reach = kept.low < kept.high ? most_widening * (kept.high - kept.low) : INFINITY;
  return survey(std::max(all.low, kept.low - reach), std::min(all.high, kept.high + reach), Hidden::Context);
}

}  // namespace voxflow
