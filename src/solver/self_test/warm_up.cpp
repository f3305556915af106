#include "solver/self_test/warm_up.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text/spelling.h"
#include "ops/data_term/features.h"
#include "solver/start/start.h"

namespace voxflow {
namespace {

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

/// Judges all voxels but `margin` at each border.
void require_known_shift(Device& device, const Options& options, int margin) {
  const Size3 size{19, 14, 11};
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

TestScope test_scope(const Options& options) {
  return {options.precision, options.features > 0 || needs_trials(options)};
}

std::vector<Kernel> usual_kernels(Format format, bool with_features) {
  std::vector<Kernel> kernels{{"warp", {{"STATE", format}, {"COMPONENTS", 1}}}};
  for (const char* name : {"moments", "linearise", "compose"}) kernels.push_back({name, {{"STATE", format}}});
  for (const char* name : {"coefficients", "jacobian", "unfold", "map_field", "correlation"}) kernels.push_back({name});
  kernels.push_back({"pack", {{"SOURCE", Format::Float}}});
  for (const Format each : {format, Format::Float}) {
    kernels.push_back({"reduce", {{"SOURCE", each}}});
    kernels.push_back({"pyramid", {{"SOURCE", each}, {"TARGET", each}}});
  }
  if (!with_features) {
    kernels.push_back({"detrend", {{"STATE", format}}});
    return kernels;
  }
  kernels.push_back({"warp", {{"STATE", format}, {"COMPONENTS", feature_planes}}});
  for (const char* name : {"patch_differences", "self_similarity", "accumulate", "linearise_features", "proximal_map"})
    kernels.push_back({name, {{"STATE", format}}});
  return kernels;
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
  // This is a device's first work, and NVIDIA's driver can overlap the assembly of one kernel with the next's
  // compiling.
  if (device.tuning().schedule == Schedule::Fused) {
    for (const Kernel& kernel : usual_kernels(storage_for(scope.precision, device.info()), scope.features))
      device.build_ahead(kernel);
  }
  Options brief{.lambda = 5,
                .huber_data = 0.4,
                .tau = 2,
                .cap = 0.3,
                .max_levels = 1,
                .warps = {{8}},
                .iterations = {{4}},
                .precision = scope.precision};
  require_known_shift(device, brief, 0);
  if (scope.features) {
    // On their own, as the intensities would make up for them. Near a border they see past it.
    brief.lambda = 0.001;
    brief.features = 6;
    brief.dilation = 1;
    require_known_shift(device, brief, 3);
  }
  device.finish_builds();
  device.take_profile();
}

}  // namespace voxflow
