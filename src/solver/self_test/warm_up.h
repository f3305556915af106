#pragma once

#include <tuple>

#include "solver/registration.h"

namespace voxflow {

/// What a self-test must cover. The features' kernels take seconds to build, so only a job that uses them tests them.
struct TestScope {
  Precision precision = Precision::Auto;
  bool features = false;
  /// Of the job that follows, whose kernels are compiled together with the test's. Not part of the comparison.
  std::optional<Options> job{};
  Wanted wanted{};

  bool operator<(const TestScope& other) const {
    return std::tie(precision, features) < std::tie(other.precision, other.features);
  }
};

TestScope test_scope(const Options& options, const Wanted& wanted = {});

/// Builds the kernels that these settings use, by registering a tiny pair.
void warm_up(Device& device, const Options& options, const Wanted& wanted);

/// The device must recover a known shift, as drivers do miscompile kernels without any error. One that fails gives way
/// to the next that its selector allows, and the last with a DeviceError.
void self_test(Device& device, const TestScope& scope);

}  // namespace voxflow
