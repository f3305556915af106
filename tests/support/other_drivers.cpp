// A library for LD_PRELOAD that answers as the drivers of other vendors do. It obeys:
//   OPENCL_GPU=KIND          the first device passes for a GPU, and one of this kind:
//     old                      it has only OpenCL C 1.1, as under Clover
//     busy                     it gives no context
//     broken                   it builds no program
//     queries                  it has NVIDIA's queries but not its build options, as under PoCL's CUDA driver
//   OPENCL_BAD_PLATFORM=1    a further platform comes first, and fails to list its devices
//   OPENCL_SOURCE_LOG=FILE   each program from source adds a line with the id of the process
//   OPENCL_CRASH_HELPERS=1   a helper process crashes in the compiler
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_ext.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <string_view>

namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define REAL(function) reinterpret_cast<decltype(function)*>(dlsym(RTLD_NEXT, #function))

char bad_platform_marker = 0;
auto* const bad_platform = reinterpret_cast<cl_platform_id>(&bad_platform_marker);
cl_device_id first_device = nullptr;

bool is_gpu(cl_device_id device, std::string_view kind = {}) {
  const char* chosen = std::getenv("OPENCL_GPU");
  return chosen != nullptr && device == first_device && (kind.empty() || kind == chosen);
}

template <typename Value>
cl_int answer(const Value& value, void* target, size_t* size) {
  if (target != nullptr) std::memcpy(target, &value, sizeof value);
  if (size != nullptr) *size = sizeof value;
  return CL_SUCCESS;
}

}  // namespace

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  if (std::getenv("OPENCL_BAD_PLATFORM") == nullptr)
    return REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
  if (platforms != nullptr) {
    *platforms++ = bad_platform;
    --num_entries;
  }
  const cl_int status = REAL(clGetPlatformIDs)(num_entries, platforms, num_platforms);
  if (num_platforms != nullptr) ++*num_platforms;
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void* param_value, size_t* param_value_size_ret) {
  if (platform == bad_platform) return answer("Ailing", param_value, param_value_size_ret);
  return REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, cl_device_id* devices,
                      cl_uint* num_devices) {
  if (platform == bad_platform) return CL_OUT_OF_RESOURCES;
  const cl_int status = REAL(clGetDeviceIDs)(platform, device_type, num_entries, devices, num_devices);
  if (status == CL_SUCCESS && devices != nullptr && first_device == nullptr) first_device = devices[0];
  return status;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size, void* param_value,
                       size_t* param_value_size_ret) {
  const auto say = [&](const auto& value) { return answer(value, param_value, param_value_size_ret); };
  if (is_gpu(device) && param_name == CL_DEVICE_TYPE) return say(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (is_gpu(device, "old") && param_name == CL_DEVICE_OPENCL_C_VERSION) return say("OpenCL C 1.1 ");
  if (is_gpu(device, "queries") && param_name == CL_DEVICE_EXTENSIONS) return say("cl_nv_device_attribute_query");
  if (is_gpu(device, "queries") && param_name == CL_DEVICE_REGISTERS_PER_BLOCK_NV) return say(cl_uint{65536});
  return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices, const cl_device_id* devices,
                           void (*pfn_notify)(const char*, const void*, size_t, void*), void* user_data,
                           cl_int* errcode_ret) {
  if (!is_gpu(devices[0], "busy"))
    return REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret);
  *errcode_ret = CL_DEVICE_NOT_AVAILABLE;
  return nullptr;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                                     cl_int* errcode_ret) {
  if (const char* log = std::getenv("OPENCL_SOURCE_LOG")) std::ofstream(log, std::ios::app) << getpid() << '\n';
  std::string words;
  std::getline(std::ifstream("/proc/self/cmdline"), words);
  if (std::getenv("OPENCL_CRASH_HELPERS") != nullptr && words.find("--helper-of") != std::string::npos) std::abort();
  return REAL(clCreateProgramWithSource)(context, count, strings, lengths, errcode_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id* device_list, const char* options,
                      void (*pfn_notify)(cl_program, void*), void* user_data) {
  if (is_gpu(device_list[0], "broken")) return CL_INVALID_BUILD_OPTIONS;
  return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}
