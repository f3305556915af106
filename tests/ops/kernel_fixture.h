#pragma once

#include <gtest/gtest.h>

#include "support/configurations.h"
#include "support/device_images.h"

namespace voxflow {

using ExactImage = reference::Image;

struct KernelCase {
  const Configuration* configuration;
  Size3 size;
};

std::ostream& operator<<(std::ostream& stream, const KernelCase& kernel_case);

/// Runs a test for each awkward size in each configuration.
class AnyKernel : public testing::TestWithParam<KernelCase> {
 protected:
  /// Other values with each call.
  ExactImage noise(const Size3& extent, int components, double low, double high) {
    return noise_image(extent, components, low, high, ++seed_);
  }
  ExactImage noise(int components, double low, double high) { return noise(size, components, low, high); }

  // In the configuration's storage format, and in float.
  Planes stored(const ExactImage& image) { return to_device(device, image, format); }
  Planes floats(const ExactImage& image) { return to_device(device, image); }
  Planes stored_output(int components) { return poisoned_planes(device, size, components, format); }
  Planes float_output(int components) { return poisoned_planes(device, size, components); }

  /// Allows an error of (tolerance + the rounding of half storage)·max(1, |expected|). NaN matches only NaN.
  testing::AssertionResult agrees(const Planes& planes, const ExactImage& expected, double tolerance = 2e-6);

  static constexpr double half_rounding = 1e-3;
  static constexpr Vec3 spacing{1.1, 0.7, 2.3};
  Device& device = shared_device(*GetParam().configuration);
  Format format = GetParam().configuration->format;
  Size3 size = GetParam().size;

 private:
  unsigned seed_ = 0;
};

/// For kernels that have no variant for half storage.
class FloatKernel : public AnyKernel {};

// For kernels that look at neighbours.
class AnyStencil : public AnyKernel {};
class FloatStencil : public AnyKernel {};

}  // namespace voxflow
