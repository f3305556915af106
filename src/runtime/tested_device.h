#pragma once

#include <map>
#include <set>
#include <variant>

#include "jobs/field_test.h"
#include "solver/self_test/warm_up.h"

namespace voxflow {

using DeviceTest = std::variant<TestScope, Interpolation, FieldWork, DensityWork>;

/// A device that takes its self-test once in each scope that it is asked for.
struct TestedDevice {
  explicit TestedDevice(const DeviceOptions& options) : device(options) {}

  /// Throws a DeviceError if it fails.
  Device& tested_in(const DeviceTest& scope) {
    if (passed[device.info().number].contains(scope)) return device;
    std::visit([&](const auto& each) { self_test(device, each); }, scope);
    passed[device.info().number].insert(scope);
    return device;
  }

  Device device;
  std::map<int, std::set<DeviceTest>> passed;  ///< By number, as a device that fails may give way to another.
};

}  // namespace voxflow
