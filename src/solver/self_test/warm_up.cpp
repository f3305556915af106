#include "solver/self_test/warm_up.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text/spelling.h"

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

}  // namespace

std::vector<Kernel> usual_kernels(Format format) {
  std::vector<Kernel> kernels{{"warp", {{"STATE", format}, {"COMPONENTS", 1}}}};
  for (const char* name : {"moments", "linearise", "compose", "detrend"})
    kernels.push_back({name, {{"STATE", format}}});
  for (const char* name : {"coefficients", "jacobian", "unfold", "map_field", "correlation"}) kernels.push_back({name});
  kernels.push_back({"pack", {{"SOURCE", Format::Float}}});
  for (const Format each : {format, Format::Float}) {
    kernels.push_back({"reduce", {{"SOURCE", each}}});
    kernels.push_back({"pyramid", {{"SOURCE", each}, {"TARGET", each}}});
  }
  return kernels;
}

void warm_up(Device& device, const Options& options, const Wanted& wanted) {
  const Volume tiny = bumps({6, 6, 6}, {});
  Options brief = options;
  brief.ratio = 1.5;
  brief.coarsest = 3;
  brief.warps = {{1}};
  brief.iterations = {{1}};
  register_pair(device, {tiny, tiny}, brief, wanted);
  device.take_profile();
}

void self_test(Device& device, Precision precision) {
  // This is a device's first work, and NVIDIA's driver can overlap the assembly of one kernel with the next's
  // compiling.
  if (device.tuning().schedule == Schedule::Fused) {
    for (const Kernel& kernel : usual_kernels(storage_for(precision, device.info()))) device.build_ahead(kernel);
  }
  const Size3 size{19, 14, 11};
  const Vec3 shift{0.3, -0.25, 0.2};
  const Options brief{.lambda = 5,
                      .huber_data = 0.4,
                      .tau = 2,
                      .cap = 0.3,
                      .max_levels = 1,
                      .warps = {{8}},
                      .iterations = {{4}},
                      .precision = precision};
  const Field field = register_pair(device, {bumps(size, {}), bumps(size, shift)}, brief).field;
  device.finish_builds();
  device.take_profile();
  double error = 0;
  for (std::size_t voxel = 0; voxel < field.grid.voxels(); ++voxel) {
    error += norm(field.at(voxel) - shift);
  }
  error /= static_cast<double>(field.grid.voxels());
  if (error > 0.1) {
    throw DeviceError(
        fmt::format("{} computes wrongly: it misses a known shift by {:.2f} voxel; try another {}, {} or {}",
                    device.info().name, error, setting("kernels"), setting("precision"), setting("device")));
  }
}

}  // namespace voxflow
