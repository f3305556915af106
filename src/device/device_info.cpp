#include "device/device_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "core/text/text.h"
#include "device/driver_limits.h"
#include "device/drivers.h"
#include "device/opencl.h"
#include "os/memory_limits.h"

namespace voxflow {
namespace {

/// About a tenth of a second on the slowest GPUs.
constexpr std::size_t reads_in_launch_per_unit = 1 << 26;

bool has_extension(const cl::Device& device, const std::string& name) {
  return (" " + device.getInfo<CL_DEVICE_EXTENSIONS>() + " ").find(" " + name + " ") != std::string::npos;
}

DeviceInfo inspect(const cl::Device& device, int number) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  const std::vector<std::size_t> items = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  const auto items_along = [&](int axis) { return static_cast<int>(std::min<std::size_t>(items.at(axis), 1 << 20)); };
  const bool is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  const cl_uint units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  cl_bool shares_host_memory = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &shares_host_memory);
  return {
      .number = number,
      .name = device.getInfo<CL_DEVICE_NAME>(),
      .platform = cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>(),
      .driver = device.getInfo<CL_DRIVER_VERSION>(),
      .is_gpu = is_gpu,
      .is_cpu = (type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU)) == CL_DEVICE_TYPE_CPU,
      .shares_host_memory = shares_host_memory == CL_TRUE,
      .compute_units = static_cast<int>(units),
      .clock_mhz = static_cast<int>(device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>()),
      .float_lanes = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>()),
      .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .largest_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .local_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .group_items = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
      .group_size = {items_along(0), items_along(1), items_along(2)},
      .registers = has_extension(device, "cl_nv_device_attribute_query")
                       ? device.getInfo<CL_DEVICE_REGISTERS_PER_BLOCK_NV>()
                       : 0,
      .takes_nvidia_options = has_extension(device, "cl_nv_compiler_options"),
      .host_memory_bytes = memory_to_plan_with(),
      .most_reads_in_launch = is_gpu ? units * reads_in_launch_per_unit : SIZE_MAX,
  };
}

/// What the drivers offer. They are asked once, so that a device keeps its number even if a driver fails at times.
struct Census {
  Census() {
    for (const cl::Platform& platform : checked("listing OpenCL devices", find_platforms)) {
      std::string name = "an unnamed driver";
      try {
        name = "the driver '" + platform.getInfo<CL_PLATFORM_NAME>() + "'";
        std::vector<cl::Device> found;
        platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
        for (const cl::Device& device : found) add(device);
      } catch (const cl::Error& error) {
        faults.push_back(fmt::format("{} cannot list its devices: {}", name, describe(error)));
      }
    }
  }

  void add(const cl::Device& device) {
    if (!device.getInfo<CL_DEVICE_AVAILABLE>() || !device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>()) return;
    const std::string language = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
    if (language.starts_with("OpenCL C 1.0") || language.starts_with("OpenCL C 1.1")) {
      too_old.push_back(fmt::format("{} is left out, as its driver has only {:.12} and voxflow needs 1.2",
                                    device.getInfo<CL_DEVICE_NAME>(), language));
      return;
    }
    devices.push_back(inspect(device, static_cast<int>(devices.size())));
    handles.push_back(device());
  }

  std::vector<DeviceInfo> devices;
  std::vector<cl_device_id> handles;
  std::vector<std::string> faults;
  std::vector<std::string> too_old;
};

const Census& census() {
  static const Census only;
  return only;
}

bool names_a_kind(const std::string& selector) { return selector == "auto" || selector == "gpu" || selector == "cpu"; }

bool matches(const DeviceInfo& device, const std::string& selector) {
  if (selector == "auto") return true;
  if (selector == "gpu") return device.is_gpu;
  if (selector == "cpu") return device.is_cpu;
  if (selector.find_first_not_of("0123456789") == std::string::npos) return selector == std::to_string(device.number);
  return lowered(device.name + " " + device.platform).find(selector) != std::string::npos;
}

/// A GPU with its own memory beats an integrated one, whose compute units are far smaller. Drivers count units
/// differently, so a vendor's own comes before one that serves many.
auto merit(const DeviceInfo& device) {
  return std::tuple(device.is_gpu, !device.shares_host_memory, !device.is_mesa(), !(device.is_gpu && device.is_pocl()),
                    std::int64_t{device.compute_units} * device.clock_mhz);
}

}  // namespace

std::vector<DeviceInfo> list_devices(const Warn& warn, const Warn& note) {
  require_room_to_start_driver();
  const Census& found = census();
  if (found.devices.empty()) {
    std::string causes;
    for (const auto* lines : {&found.faults, &found.too_old}) {
      for (const std::string& line : *lines) causes += line + "; ";
    }
    throw DeviceError(
        "no OpenCL device found: " + causes +
        "install your GPU's OpenCL driver, or one for the CPU. If voxflow came from pip, run "
        "pip install 'voxflow[cpu]'; otherwise install PoCL (pocl-opencl-icd, or pocl-cpu from conda-forge)" +
        ulimit_hint());
  }
  if (warn) std::ranges::for_each(found.faults, warn);
  if (note) std::ranges::for_each(found.too_old, note);
  return found.devices;
}

std::vector<DeviceInfo> rank_devices(const std::vector<DeviceInfo>& devices, const std::string& selector) {
  std::vector<DeviceInfo> ranked;
  std::string names;
  for (const DeviceInfo& device : devices) {
    if (matches(device, lowered(selector))) ranked.push_back(device);
    names += fmt::format("{}{}: {} ({})", names.empty() ? "" : ", ", device.number, device.name, device.kind());
  }
  if (ranked.empty())
    throw DeviceError(fmt::format("no OpenCL device matches '{}'; the devices are {}", selector, names));
  std::ranges::stable_sort(ranked, std::greater{}, merit);
  if (!names_a_kind(lowered(selector))) ranked.resize(1);
  return ranked;
}

DeviceInfo choose_device(const std::vector<DeviceInfo>& devices, const std::string& selector) {
  return rank_devices(devices, selector).front();
}

cl::Device opencl_device(const DeviceInfo& info) { return cl::Device(census().handles.at(info.number), true); }

}  // namespace voxflow
