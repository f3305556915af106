#pragma once
// Private to src/device.

#include "device/compiler.h"
#include "device/kernel.h"
#include "device/tuning.h"

namespace voxflow {

struct BuiltKernel {
  cl::Kernel kernel;
  KernelReport report;
};

/// Compiles kernels in a shape that the device and the compiled kernel both allow.
class KernelBuilder {
 public:
  KernelBuilder(Compiler compiler, Tuning tuning, ProgramCache cache);

  /// Shrinks the work-group, then the tile, until the kernel builds and fits. Throws a DeviceError if nothing does.
  BuiltKernel build(const Kernel& kernel) const;

  /// Whether there is a binary of it already, in the shape that is tried first.
  bool is_compiled(const Kernel& kernel) const;
  /// Gets those binaries for many kernels at once, as far as that is faster than one by one.
  void compile_together(std::span<const Kernel> kernels);

 private:
  struct Misfit;

  BuiltKernel build_in_shape(const Kernel& kernel, const Shape& shape) const;
  ProgramText text_of(const Kernel& kernel, const Shape& shape) const;
  std::string key_of(const ProgramText& text) const;
  cl::Program program_of(const ProgramText& text) const;

  Compiler compiler_;
  Tuning tuning_;
  ProgramCache cache_;
  std::map<std::string, ProgramCache::Binary> unstored_;  ///< By key: those that the cache did not take.
};

}  // namespace voxflow
