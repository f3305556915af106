#include "device/device_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/text/text.h"
#include "device/driver_limits.h"
#include "device/drivers.h"
#include "device/opencl.h"

namespace voxflow {
namespace {

std::vector<cl::Device> usable_devices() {
  std::vector<cl::Device> usable;
  for (const cl::Platform& platform : find_platforms()) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    std::copy_if(devices.begin(), devices.end(), std::back_inserter(usable), [](const cl::Device& device) {
      return device.getInfo<CL_DEVICE_AVAILABLE>() && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>();
    });
  }
  return usable;
}

DeviceInfo inspect(const cl::Device& device, int number) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  const std::vector<std::size_t> items = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const auto items_along = [&](int axis) { return static_cast<int>(std::min<std::size_t>(items.at(axis), 1 << 20)); };
  const bool is_nvidia =
      device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_device_attribute_query") != std::string::npos;
  cl_bool shares_host_memory = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_host_memory);
  return {
      .number = number,
      .name = device.getInfo<CL_DEVICE_NAME>(),
      .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
      .driver = device.getInfo<CL_DRIVER_VERSION>(),
      .is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0,
      .is_cpu = (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU,
      .shares_host_memory = shares_host_memory == CL_TRUE,
      .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
      .clock_mhz = static_cast<int>(device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>()),
      .float_lanes = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>()),
      .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .largest_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .local_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .group_items = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
      .group_size = {items_along(0), items_along(1), items_along(2)},
      .registers = is_nvidia ? device.getInfo<CL_DEVICE_REGISTERS_PER_BLOCK_NV>() : 0,
  };
}

bool matches(const DeviceInfo& device, const std::string& selector) {
  if (selector == "auto") return true;
  if (selector == "gpu") return device.is_gpu;
  if (selector == "cpu") return device.is_cpu;
  if (selector.find_first_not_of("0123456789") == std::string::npos) return selector == std::to_string(device.number);
  return lowered(device.name + " " + device.platform).find(selector) != std::string::npos;
}

/// A GPU with its own memory beats an integrated one, whose compute units are far smaller.
auto merit(const DeviceInfo& device) {
  return std::tuple(device.is_gpu, !device.shares_host_memory, std::int64_t{device.compute_units} * device.clock_mhz);
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  require_room_to_start_driver();
  std::vector<DeviceInfo> devices;
  checked("listing OpenCL devices", [&] {
    for (const cl::Device& device : usable_devices())
      devices.push_back(inspect(device, static_cast<int>(devices.size())));
  });
  if (devices.empty()) {
    throw DeviceError(
        "no OpenCL device found: install your GPU's OpenCL driver, or one for the CPU. If voxflow came from pip, run "
        "pip install 'voxflow[cpu]'; otherwise install PoCL (pocl-opencl-icd, or pocl-cpu from conda-forge)" +
        ulimit_hint());
  }
  return devices;
}

DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& selector) {
  const DeviceInfo* best = nullptr;
  std::string names;
  for (const DeviceInfo& device : devices) {
    if (matches(device, lowered(selector)) && (best == nullptr || merit(device) > merit(*best))) best = &device;
    names += fmt::format("{}{}: {} ({})", names.empty() ? "" : ", ", device.number, device.name, device.kind());
  }
  if (best == nullptr)
    throw DeviceError(fmt::format("no OpenCL device matches '{}'; the devices are {}", selector, names));
  return *best;
}

cl::Device opencl_device(const DeviceInfo& info) { return usable_devices().at(info.number); }

}  // namespace voxflow
