#include "solver/memory/workspace.h"

#include <algorithm>
#include <numeric>

#include "ops/data_term/linearise.h"
#include "ops/image/blur.h"

namespace voxflow {

template <typename Take>
LevelPlanes Workspace::carve(const Level& level, double window, Take take) const {
  const Size3& size = level.fixed.size;
  const Windows windows(size, level.in_voxels(window));
  const int detrends = level.trend > 0 ? 1 : 0;
  return {
      .windows = windows,
      .field = take(Field, size, 3, Format::Float),
      .spare_field = take(Spare, size, 3, Format::Float),
      .blur_scratch = take(Data, size, needs_blur_scratch_ ? 3 : 0, Format::Float),
      .determinants = take(Base, size, 1, Format::Float),
      .warped = take(Spare, size, 2, format_),
      .detrended_fixed = take(Detrended, size, detrends, format_),
      .trend = take(Data, size, detrends * Windows::moment_planes, Format::Float),
      .trend_scratch = take(Extrapolated, size, detrends * Windows::moment_planes, Format::Float),
      .moments = take(Data, windows.size, Windows::moment_planes, Format::Float),
      .moment_scratch = take(Extrapolated, windows.size, Windows::moment_planes, Format::Float),
      .coefficients = take(Extrapolated, windows.size, Windows::coefficient_planes, Format::Float),
      .data_term = take(Data, size, data_term_planes, format_),
      .base = take(Base, size, 3, format_),
      .channel_sum = has_channels_ ? take(ChannelSum, size, channel_sum_planes, Format::Float) : Planes{},
      .unknowns = {.primal = take(Primal, size, unknown_planes_[0], format_),
                   .spare_primal = take(Extrapolated, size, unknown_planes_[1], format_),
                   .dual = take(Dual, size, unknown_planes_[2], format_),
                   .spare_dual = take(Spare, size, unknown_planes_[3], format_)},
  };
}

Workspace::Workspace(const Grid& fixed, const Grid& moving, const std::vector<Level>& levels, const Options& options,
                     Format format, const Tuning& tuning, bool has_channels)
    : format_(format),
      has_channels_(has_channels),
      unknown_planes_(unknown_planes(tuning, has_channels ? channel_sum_planes : data_term_planes)),
      needs_blur_scratch_(!blurs_in_one_pass(tuning, {options.keep_sigma, {1, 1, 1}})) {
  const auto take = [&](auto... planes) { return reserve(planes...); };
  reserve(FixedImage, fixed.size, 1, format);
  reserve(MovingImage, moving.size, 1, format);
  // The moving volume passes through these as floats, and may be far larger than the fixed one.
  for (const Slot slot : {Spare, Dual, Data}) reserve(slot, moving.size, 1, Format::Float);
  carve(levels.back(), similarity_window, take);
  for (const Level& level : levels) {
    carve(level, options.window, take);
    if (level.fixed.size != fixed.size) reserve(FixedLevel, level.fixed.size, 1, format);
    if (level.moving.size != moving.size) reserve(MovingLevel, level.moving.size, 1, format);
  }
}

Planes Workspace::reserve(Slot slot, const Size3& size, int components, Format format) {
  Planes planes{{}, Layout(size), components, format};
  sizes_[slot] = std::max(sizes_[slot], planes.bytes());
  return planes;
}

void Workspace::reserve_field_on(const Size3& size) {
  for (const Slot slot : {Spare, Dual}) reserve(slot, size, 3, Format::Float);
}

std::size_t Workspace::bytes() const { return std::accumulate(sizes_.begin(), sizes_.end(), std::size_t{0}); }

void Workspace::allocate(Device& device) {
  device.require_memory(bytes(), largest_buffer());
  for (int slot = 0; slot < SlotCount; ++slot) {
    if (sizes_[slot] > 0) buffers_[slot] = device.allocate(sizes_[slot]);
  }
}

Planes Workspace::view(Slot slot, const Size3& size, int components, Format format) const {
  return Planes{buffers_[slot]}.as(size, components, format);
}

LevelPlanes Workspace::planes(const Level& level, double window) const {
  return carve(level, window, [&](Slot slot, const Size3& size, int components, Format format) {
    return view(slot, size, components, format);
  });
}

}  // namespace voxflow
