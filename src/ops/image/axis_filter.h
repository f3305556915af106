#pragma once

#include "device/device.h"

namespace voxflow {

/// A linear filter along one axis: for each new voxel, the weights of `taps` old ones from its `first` on.
class AxisFilter {
 public:
  AxisFilter(int old_size, int new_size, int taps);

  /// Moved as far as needed to stay within the volume.
  void start_at(int voxel, int first);
  void add(int voxel, int old_voxel, double weight);

  /// The first and the count of the old voxels that these new ones need.
  std::pair<int, int> reach(int first, int count) const;
  /// The filter from those old voxels to these new ones.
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
