#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/error.h"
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
  bool takes_nvidia_options = false;
  std::size_t host_memory_bytes = SIZE_MAX;  ///< See memory_to_plan_with().
  /// A GPU's driver resets it if one launch lasts seconds, so a launch that reads memory more often is split.
  std::size_t most_reads_in_launch = SIZE_MAX;

  /// What sums are spread over. Their order sets their last bits, which must not depend on the cores that a job got.
  int units_for_sums() const { return is_cpu ? 8 : compute_units; }
  std::string kind() const { return is_gpu ? "GPU" : is_cpu ? "CPU" : "accelerator"; }
  bool is_pocl() const { return platform == "Portable Computing Language"; }
  bool is_mesa() const { return platform == "rusticl" || platform == "Clover"; }
  bool is_llvmpipe() const { return is_cpu && is_mesa(); }
  /// llvmpipe works as a GPU does, and its compiler crashes on the CPU's kernels.
  bool suits_rows() const { return is_cpu && !is_mesa(); }
};

/// The usable devices of all platforms. `warn` hears of drivers that fail, and `note` of devices that are too old.
/// Throws a DeviceError if none is left.
std::vector<DeviceInfo> list_devices(const Warn& warn = {}, const Warn& note = {});

/// Those that match, the best first. `selector` is "auto", "gpu", "cpu", a number, or part of a name, of which the last
/// two give only one. Throws a DeviceError if none matches.
std::vector<DeviceInfo> rank_devices(const std::vector<DeviceInfo>& devices, const std::string& selector);

/// The first of those.
DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& selector);

}  // namespace voxflow
