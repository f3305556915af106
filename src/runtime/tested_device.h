#pragma once

#include <set>

#include "solver/self_test/warm_up.h"

namespace voxflow {

/// A device that takes its self-test once in each scope that it is asked for.
struct TestedDevice {
  explicit TestedDevice(const DeviceOptions& options) : device(options) {}

  /// Throws a DeviceError if it fails.
  Device& tested_in(const TestScope& scope) {
    if (!passed.contains(scope)) self_test(device, scope);
    passed.insert(scope);
    return device;
  }

  Device device;
  std::set<TestScope> passed;
};

}  // namespace voxflow
