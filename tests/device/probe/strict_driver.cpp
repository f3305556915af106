#include "device/probe/strict_driver.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <string>

voxflow::DriverLimits voxflow::driver_limits;

namespace {

using voxflow::driver_limits;

template <typename Function>
Function* drivers_own(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

std::size_t product_in(const std::string& options, const std::string& prefix) {
  std::size_t product = 1;
  for (const std::string& define : {prefix + "X=", prefix + "Y=", prefix + "Z="}) {
    product *= std::stoul(options.substr(options.find(define) + define.size()));
  }
  return product;
}

}  // namespace

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void* param_value, size_t* param_value_size_ret) {
  const cl_int status = drivers_own<decltype(clGetKernelWorkGroupInfo)>(__func__)(
      kernel, device, param_name, param_value_size, param_value, param_value_size_ret);
  if (status == CL_SUCCESS && param_name == CL_KERNEL_WORK_GROUP_SIZE && param_value != nullptr) {
    std::size_t& limit = *static_cast<std::size_t*>(param_value);
    limit = std::min(limit, driver_limits.kernel_items);
  }
  return status;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list, const char* options,
                      void (*pfn_notify)(cl_program, void*), void* user_data) {
  if (product_in(options, "-DGROUP_") > driver_limits.build_items) return CL_BUILD_PROGRAM_FAILURE;
  if (product_in(options, "-DTILE_") > driver_limits.tile_voxels) return CL_OUT_OF_RESOURCES;
  return drivers_own<decltype(clBuildProgram)>(__func__)(program, num_devices, device_list, options, pfn_notify,
                                                         user_data);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  const std::size_t items = local_work_size[0] * local_work_size[1] * local_work_size[2];
  if (items > std::min(driver_limits.kernel_items, driver_limits.launch_items)) return CL_OUT_OF_RESOURCES;
  return drivers_own<decltype(clEnqueueNDRangeKernel)>(__func__)(command_queue, kernel, work_dim, global_work_offset,
                                                                 global_work_size, local_work_size,
                                                                 num_events_in_wait_list, event_wait_list, event);
}
