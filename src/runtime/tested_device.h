#pragma once

#include <set>

#include "solver/self_test/warm_up.h"

namespace voxflow {

/// A device that takes its self-test once in each precision that it is asked for.
struct TestedDevice {
  explicit TestedDevice(const DeviceOptions& options) : device(options) {}

  /// Throws a DeviceError if it fails.
  Device& tested_in(Precision precision) {
    if (!passed.contains(precision)) self_test(device, precision);
    passed.insert(precision);
    return device;
  }

  Device device;
  std::set<Precision> passed;
};

}  // namespace voxflow
