#pragma once
// Private to src/device.

#include <span>

#include "device/opencl.h"
#include "device/program_cache.h"

namespace voxflow {

struct ProgramText {
  std::string source;
  std::string options;
};

/// What the compiler said of a program that it would not build.
struct Refusal {
  std::string log;
};

/// Turns source into programs for one device.
struct Compiler {
  /// Throws a Refusal, or a cl::Error.
  cl::Program compile(const ProgramText& text) const;

  /// The binaries of many programs. Drivers compile one at a time in a process, so helper processes take a share.
  /// It only saves time: a binary is empty if its build failed, or if there is no helper to make it worth the while.
  std::vector<ProgramCache::Binary> compile_together(std::span<const ProgramText> texts) const;

  cl::Context context;
  cl::Device device;
  DeviceInfo info;
};

}  // namespace voxflow
