#pragma once

#include <set>
#include <variant>

#include "jobs/field_test.h"
#include "solver/self_test/warm_up.h"

namespace voxflow {

using DeviceTest = std::variant<TestScope, Interpolation, FieldWork>;

/// A device that takes its self-test once in each scope that it is asked for.
struct TestedDevice {
  explicit TestedDevice(const DeviceOptions& options) : device(options) {}

  /// Throws a DeviceError if it fails.
  Device& tested_in(const DeviceTest& scope) {
    if (!passed.contains(scope)) std::visit([&](const auto& each) { self_test(device, each); }, scope);
    passed.insert(scope);
    return device;
  }

  Device device;
  std::set<DeviceTest> passed;
};

}  // namespace voxflow
