#pragma once

#include "solver/registration.h"

namespace voxflow {

/// What a self-test must cover. The features' kernels take seconds to build, so only a job that uses them tests them.
struct TestScope {
  Precision precision = Precision::Auto;
  bool features = false;

  auto operator<=>(const TestScope&) const = default;
};

TestScope test_scope(const Options& options);

/// Most of the kernels that a self-test and a job after it use under `--kernels fused`.
std::vector<Kernel> usual_kernels(Format format, bool with_features);

/// Builds the kernels that these settings use, by registering a tiny pair.
void warm_up(Device& device, const Options& options, const Wanted& wanted);

/// Throws a DeviceError unless the device recovers a known shift. Drivers do miscompile kernels without any error.
void self_test(Device& device, const TestScope& scope);

}  // namespace voxflow
