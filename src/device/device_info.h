#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "core/geometry/grid.h"

namespace voxflow {

struct DeviceInfo {
  int number = 0;  ///< Its place in list_devices().
  std::string name;
  std::string platform;
  std::string driver;
  bool is_gpu = false;
  bool is_cpu = false;
  bool shares_host_memory = false;
  int compute_units = 1;
  int clock_mhz = 0;
  int float_lanes = 1;
  std::size_t memory_bytes = 0;
  std::size_t largest_buffer_bytes = 0;
  std::size_t local_bytes = 0;
  std::size_t group_items = 0;
  Size3 group_size{};
  std::size_t registers = 0;  ///< For one work-group; 0 where the driver does not tell.

  /// What sums are spread over. Their order sets their last bits, which must not depend on the cores that a job got.
  int units_for_sums() const { return is_cpu ? 8 : compute_units; }
  std::string kind() const { return is_gpu ? "GPU" : is_cpu ? "CPU" : "accelerator"; }
};

/// The usable devices of all platforms. Throws a DeviceError if there is none.
std::vector<DeviceInfo> list_devices();

/// `selector` is "auto" (the best GPU, or else the best other device), "gpu", "cpu", a number, or part of a name.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& selector);

}  // namespace voxflow
