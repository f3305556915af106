#pragma once

#include "device/device.h"

namespace voxflow {

/// A linear filter along one axis: for each new voxel, the weights of `taps` old ones from its `first` on.
class AxisFilter {
 public:
  AxisFilter(int old_size, int new_size, int taps);

  /// Sets a new voxel's first tap, shifted as far as needed to keep all taps within the volume.
  void start_at(int voxel, int first);
  void add(int voxel, int old_voxel, double weight);

  /// The first and the count of the old voxels that these new ones need.
  std::pair<int, int> reach(int first, int count) const;
  /// The filter for these new voxels alone, which counts the old ones from the first that they need.
  AxisFilter part(int first, int count) const;

  void apply(Device& device, int axis, const Planes& source, const Planes& target) const;

 private:
  int old_size_;
  int taps_;
  int pitch_;
  std::vector<int> firsts_;
  std::vector<float> weights_;
};

}  // namespace voxflow
