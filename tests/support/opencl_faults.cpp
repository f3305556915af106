// A library for LD_PRELOAD that stands between a program and OpenCL. It numbers the calls from 0, and obeys:
//   OPENCL_CALL_LOG=FILE  writes a line for each call: the function, then its callers as offsets in their binaries
//   OPENCL_FAIL_CALL=N    call N returns an error
//   OPENCL_LOSE_CALL=N    call N, which queues a command, succeeds; the command never runs, and only its event says so
//   OPENCL_IDLE_KERNEL=K  the kernel K does nothing, and nothing says so
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <execinfo.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <tuple>
#include <type_traits>

namespace {

std::atomic<long> calls_so_far = 0;

bool is_chosen(const char* variable, long call) {
  const char* chosen = std::getenv(variable);
  return chosen != nullptr && std::atol(chosen) == call;
}

[[gnu::noinline]] void log_call(const char* function) {
  static const char* const name = std::getenv("OPENCL_CALL_LOG");
  static std::FILE* const log = name == nullptr ? nullptr : std::fopen(name, "we");
  if (log == nullptr) return;
  // The nearest callers may be shared wrappers in opencl.hpp, so one address does not tell the call site.
  constexpr int own_frames = 2;
  std::array<void*, own_frames + 3> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  std::fputs(function, log);
  for (int frame = own_frames; frame < depth; ++frame) {
    Dl_info binary{};
    dladdr(frames[frame], &binary);
    std::fprintf(log, " %tx", static_cast<char*>(frames[frame]) - static_cast<char*>(binary.dli_fbase));
  }
  std::fputc('\n', log);
  std::fflush(log);
}

template <typename Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

#define REAL(function) real<decltype(function)>(#function)

cl_event failed_event(cl_command_queue queue) {
  std::array<cl_context, 1> context{};
  REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof context, context.data(), nullptr);
  cl_event event = REAL(clCreateUserEvent)(context[0], nullptr);
  REAL(clSetUserEventStatus)(event, CL_OUT_OF_RESOURCES);
  return event;
}

bool is_idle(cl_kernel kernel) {
  const char* chosen = std::getenv("OPENCL_IDLE_KERNEL");
  std::array<char, 64> name{};
  return chosen != nullptr &&
         REAL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr) == CL_SUCCESS &&
         std::strcmp(name.data(), chosen) == 0;
}

template <const char* Name, typename Function>
struct Interceptor;

template <const char* Name, typename Result, typename... Parameters>
struct Interceptor<Name, Result(Parameters...)> {
  static Result call(Parameters... arguments) {
    const long number = calls_so_far++;
    log_call(Name);
    const std::tuple all(arguments...);
    [[maybe_unused]] auto last = std::get<sizeof...(arguments) - 1>(all);
    if (is_chosen("OPENCL_FAIL_CALL", number)) {
      if constexpr (std::is_pointer_v<Result>) {
        if (last != nullptr) *last = CL_OUT_OF_RESOURCES;
        return nullptr;
      } else {
        return CL_OUT_OF_RESOURCES;
      }
    }
    if constexpr (std::is_same_v<decltype(last), cl_event*>) {
      if (is_chosen("OPENCL_LOSE_CALL", number)) {
        if (last != nullptr) *last = failed_event(std::get<0>(all));
        return CL_SUCCESS;
      }
      if constexpr (std::is_same_v<Result(Parameters...), decltype(clEnqueueNDRangeKernel)>) {
        if (is_idle(std::get<1>(all))) return REAL(clEnqueueMarkerWithWaitList)(std::get<0>(all), 0, nullptr, last);
      }
    }
    static auto* const function = real<Result(Parameters...)>(Name);
    return function(arguments...);
  }
};

}  // namespace

// An indirect function takes its parameters from the header, which saves spelling them out.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming, readability-redundant-declaration)
#define INTERCEPT(function)                                                                                   \
  constexpr char name_of_##function[] = #function;                                                            \
  extern "C" auto* resolve_##function() { return Interceptor<name_of_##function, decltype(function)>::call; } \
  extern "C" decltype(function) function __attribute__((ifunc("resolve_" #function)))

INTERCEPT(clBuildProgram);
INTERCEPT(clCreateBuffer);
INTERCEPT(clCreateCommandQueue);
INTERCEPT(clCreateContext);
INTERCEPT(clCreateKernel);
INTERCEPT(clCreateProgramWithBinary);
INTERCEPT(clCreateProgramWithSource);
INTERCEPT(clEnqueueCopyBuffer);
INTERCEPT(clEnqueueFillBuffer);
INTERCEPT(clEnqueueMapBuffer);
INTERCEPT(clEnqueueNDRangeKernel);
INTERCEPT(clEnqueueReadBuffer);
INTERCEPT(clEnqueueUnmapMemObject);
INTERCEPT(clEnqueueWriteBuffer);
INTERCEPT(clFinish);
INTERCEPT(clFlush);
INTERCEPT(clGetDeviceIDs);
INTERCEPT(clGetDeviceInfo);
INTERCEPT(clGetEventInfo);
INTERCEPT(clGetEventProfilingInfo);
INTERCEPT(clGetKernelInfo);
INTERCEPT(clGetKernelWorkGroupInfo);
INTERCEPT(clGetPlatformIDs);
INTERCEPT(clGetPlatformInfo);
INTERCEPT(clGetProgramBuildInfo);
INTERCEPT(clGetProgramInfo);
INTERCEPT(clReleaseCommandQueue);
INTERCEPT(clReleaseContext);
INTERCEPT(clReleaseDevice);
INTERCEPT(clReleaseEvent);
INTERCEPT(clReleaseKernel);
INTERCEPT(clReleaseMemObject);
INTERCEPT(clReleaseProgram);
INTERCEPT(clRetainContext);
INTERCEPT(clRetainDevice);
INTERCEPT(clRetainEvent);
INTERCEPT(clRetainKernel);
INTERCEPT(clRetainMemObject);
INTERCEPT(clRetainProgram);
INTERCEPT(clSetKernelArg);
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming, readability-redundant-declaration)
