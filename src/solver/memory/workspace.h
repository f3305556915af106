#pragma once

#include <algorithm>
#include <array>

#include "ops/data_term/windows.h"
#include "ops/iterate.h"
#include "ops/warp.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

/// The planes of one level. Many share a buffer with others that are never alive at the same time.
struct LevelPlanes {
  Windows windows;
  Planes field;         ///< u, in the level's units.
  Planes spare_field;   ///< Lives only while the field is smoothed or updated.
  Planes blur_scratch;  ///< Likewise.
  Planes determinants;
  Planes warped;
  Planes detrended_fixed;  ///< These three are empty on a level that keeps its trend.
  Planes trend;
  Planes trend_scratch;
  Planes moments;
  Planes moment_scratch;
  Planes coefficients;
  Planes data_term;
  Planes base;
  Planes channel_sum;  ///< Empty with one channel.
  Unknowns unknowns;
};

/// The device memory of one registration, planned in bytes and then allocated at once.
class Workspace {
 public:
  /// Buffers that are free outside the solver's loop, `Field` aside once the loop has begun.
  enum Slot {
    Field,
    Spare,
    Dual,
    Data,
    Base,
    Primal,
    Extrapolated,
    FixedImage,
    MovingImage,
    FixedLevel,
    MovingLevel,
    ChannelSum,
    Detrended,
    SlotCount
  };

  Workspace(const Grid& fixed, const Grid& moving, const std::vector<Level>& levels, const Options& options,
            Format format, const Tuning& tuning, bool has_channels = false);

  /// Room for a field on another grid, and for its packed copy.
  void reserve_field_on(const Size3& size);

  std::size_t bytes() const;
  std::size_t largest_buffer() const { return std::ranges::max(sizes_); }
  /// Throws a DeviceError, before it allocates anything, if the device has too little memory.
  void allocate(Device& device);

  Format format() const { return format_; }
  Planes view(Slot slot, const Size3& size, int components, Format format) const;
  const Buffer& buffer(Slot slot) const { return buffers_[slot]; }
  /// With windows of this sigma, in units.
  LevelPlanes planes(const Level& level, double window) const;

  /// The window of the similarity that a summary reports.
  static constexpr double similarity_window = 4;

 private:
  Planes reserve(Slot slot, const Size3& size, int components, Format format);
  template <typename Take>
  LevelPlanes carve(const Level& level, double window, Take take) const;

  Format format_;
  bool has_channels_;
  std::array<int, 4> unknown_planes_;
  bool needs_blur_scratch_;
  std::array<std::size_t, SlotCount> sizes_{};
  std::array<Buffer, SlotCount> buffers_{};
};

}  // namespace voxflow
