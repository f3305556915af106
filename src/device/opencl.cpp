#include "device/opencl.h"

#include <fmt/core.h>

namespace voxflow {
namespace {

std::string_view meaning(cl_int code) {
  switch (code) {
    case CL_DEVICE_NOT_AVAILABLE:
      return "the device is busy or not available";
    case CL_COMPILER_NOT_AVAILABLE:
      return "the driver has no kernel compiler";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
      return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
      return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
      return "the driver is out of host memory";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
      return "the work-group does not fit";
    default:
      return "the driver reports an error";
  }
}

}  // namespace

std::string describe(const cl::Error& error) {
  return fmt::format("{} failed: {} ({})", error.what(), meaning(error.err()), error.err());
}

}  // namespace voxflow
