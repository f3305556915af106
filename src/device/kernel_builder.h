#pragma once
// Private to src/device.

#include "device/kernel.h"
#include "device/opencl.h"
#include "device/program_cache.h"
#include "device/tuning.h"

namespace voxflow {

struct BuiltKernel {
  cl::Kernel kernel;
  KernelReport report;
};

/// Compiles kernels in a shape that the device and the compiled kernel both allow.
class KernelBuilder {
 public:
  KernelBuilder(cl::Context context, cl::Device device, DeviceInfo info, Tuning tuning, ProgramCache cache);

  /// Shrinks the work-group, then the tile, until the kernel builds and fits. Throws a DeviceError if nothing does.
  BuiltKernel build(const Kernel& kernel) const;

 private:
  struct Misfit;

  BuiltKernel build_in_shape(const Kernel& kernel, const std::string& source, const Shape& shape) const;
  std::string options_for(const Kernel& kernel, const Shape& shape) const;
  cl::Program compile(const std::string& source, const std::string& options) const;

  cl::Context context_;
  cl::Device device_;
  DeviceInfo info_;
  Tuning tuning_;
  ProgramCache cache_;
};

}  // namespace voxflow
