#pragma once
// Private to src/device.

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <string>
#include <string_view>

#include "core/error.h"
#include "device/device_info.h"

namespace voxflow {

/// For example "clFinish failed: the device is out of resources (-5)".
std::string describe(const cl::Error& error);

/// Runs `calls`, and turns a failed OpenCL call into a DeviceError that starts with `doing`.
template <typename Calls>
auto checked(std::string_view doing, Calls&& calls) {
  try {
    return calls();
  } catch (const cl::Error& error) {
    throw DeviceError(std::string(doing) + ": " + describe(error));
  }
}

/// The handle of a device that list_devices() gave.
cl::Device opencl_device(const DeviceInfo& info);

}  // namespace voxflow
