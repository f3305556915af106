#include "solver/self_test/warm_up.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text/spelling.h"
#include "solver/self_test/outlook.h"
#include "solver/start/start.h"

namespace voxflow {
namespace {

constexpr Size3 size_of_test{19, 14, 11};
/// Stands for a job's, which is not known before its files are read.
constexpr Size3 usual_size{128, 128, 128};

/// Flat at the borders of the self-test's volume, where clamping would otherwise bias the result.
Volume bumps(const Size3& size, const Vec3& shift) {
  Volume volume(Grid{size});
  auto voxel = volume.writable().begin();
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x) {
        const Vec3 at = Vec3(x, y, z) - shift;
        *voxel++ = static_cast<float>(std::cos(0.7 * at[0]) + std::cos(0.725 * at[1]) + std::cos(0.94 * at[2]));
      }
    }
  }
  return volume;
}

std::vector<Options> tests_in(const TestScope& scope) {
  Options brief{.lambda = 5,
                .huber_data = 0.4,
                .tau = 2,
                .cap = 0.3,
                .max_levels = 1,
                .warps = {{8}},
                .iterations = {{4}},
                .precision = scope.precision};
  if (!scope.features) return {brief};
  // On their own, as the intensities would make up for them.
  Options features = brief;
  features.lambda = 0.001;
  features.features = 6;
  features.dilation = 1;
  return {brief, features};
}

void require_known_shift(Device& device, const Options& options) {
  const Size3& size = size_of_test;
  // Near a border the features see past it.
  const int margin = options.features > 0 ? 3 : 0;
  const Vec3 shift{0.3, -0.25, 0.2};
  const Field field = register_pair(device, {bumps(size, {}), bumps(size, shift)}, options).field;
  double error = 0;
  for (int z = margin; z < size[2] - margin; ++z) {
    for (int y = margin; y < size[1] - margin; ++y) {
      for (int x = margin; x < size[0] - margin; ++x) error += norm(field.at((z * size[1] + y) * size[0] + x) - shift);
    }
  }
  error /= (size[0] - 2 * margin) * (size[1] - 2 * margin) * (size[2] - 2 * margin);
  if (error > 0.1) {
    throw DeviceError(
        fmt::format("{} computes wrongly: it misses a known shift by {:.2f} voxel; try another {}, {} or {}",
                    device.info().name, error, setting("kernels"), setting("precision"), setting("device")));
  }
}

}  // namespace

TestScope test_scope(const Options& options, const Wanted& wanted) {
  return {options.precision, options.features > 0 || needs_trials(options), options, wanted};
}

void warm_up(Device& device, const Options& options, const Wanted& wanted) {
  const Volume tiny = bumps({6, 6, 6}, {});
  Options brief = options;
  brief.ratio = 1.5;
  brief.coarsest = 3;
  brief.warps = {{1}};
  brief.iterations = {{1}};
  brief.given.insert({"ratio", "coarsest", "warps", "iterations"});
  register_pair(device, {tiny, tiny}, brief, wanted);
  device.take_profile();
}

void self_test(Device& device, const TestScope& scope) {
  device.pass_or_give_way([&] {
    device.foresee([&device, scope] {
      for (const Options& test : tests_in(scope)) rehearse_kernels(device, size_of_test, test, {});
      if (scope.job) rehearse_kernels(device, usual_size, *scope.job, scope.wanted);
    });
    for (const Options& test : tests_in(scope)) require_known_shift(device, test);
    device.take_profile();
  });
}

}  // namespace voxflow
