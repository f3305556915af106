// probe CONFIGURATION [kernel-items N | build-items N]   registers a tiny pair, and prints its kernels and its field.
// probe racy | overrun                                   launches a kernel with that fault.
#include <fmt/core.h>

#include <cmath>

#include "device/probe/guide_kernels.h"
#include "device/probe/measure_kernels.h"
#include "device/probe/strict_driver.h"
#include "ops/align/information.h"
#include "ops/align/mass.h"
#include "ops/cells/pooled_step.h"
#include "ops/data_term/features.h"
#include "ops/data_term/linearise.h"
#include "ops/field/jacobian.h"
#include "ops/image/blank.h"
#include "ops/image/intensity.h"
#include "ops/image/interpolate.h"
#include "ops/iterate.h"
#include "ops/search/match.h"
#include "ops/tgv/tgv.h"
#include "solver/registration.h"
#include "support/configurations.h"
#include "support/device_images.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

constexpr std::string_view racy_source = R"(#include "sites.cl"
KERNEL racy(global float* values) {
  local float shared[GROUP_ITEMS];
  shared[item_number()] = item_number();
  values[item_number()] = shared[GROUP_ITEMS - 1 - item_number()];
})";

constexpr std::string_view overrun_source = R"(#include "sites.cl"
KERNEL overrun(global float* values) { values[item_number() + 1] = 1.0f; })";

void launch_faulty(const Kernel& kernel) {
  Device device(configuration("tiles").options);
  device.launch(kernel, {1, 1, 1}, {device.allocate(voxel_count(device.tuning().shape.group) * sizeof(float))});
}

/// With missing voxels, on grids that differ. Every schedule needs two work-groups, and each more costs seconds.
Pair tiny_pair() {
  const Texture texture;
  Pair pair{texture.sample(centered_grid({10, 7, 4}, {1, 1.1, 1.2}), Affine{.offset = {0.5, -0.4, 0.3}}),
            texture.sample(centered_grid({9, 6, 4}, {1.2, 1.3, 1.5}, Mat3::rotation({0, 0.1, 3})))};
  pair.fixed.writable()[123] = NAN;
  pair.moving.writable()[200] = NAN;
  return pair;
}

/// Once each, as the whole jobs that call for these would take minutes on a simulated device.
void launch_remaining_kernels(Device& device, Format format) {
  const auto noise = [&](int components, Format storage = Format::Float) {
    return to_device(device, noise_image({9, 5, 3}, components, 0.4, 1, components), storage);
  };
  const Vec3 spacing{2, 2.5, 3};
  const Affine shift{.offset = {0.7, -0.7, 0.2}};
  erode(device, noise(1), noise(1));
  exclude(device, noise(1), shift, noise(1));
  confine(device, noise(1), 2, noise(1, format));
  invert(device, noise(3), spacing, shift, noise(3));

  const Planes features = self_similarity(device, noise(1, format), {1.5 * Mat3{}, {0.4, 0.4, 0.4}, 0.1});
  compare_features(device, {features, noise(1, format)}, warp(device, noise(3), spacing, shift, {features}, {}));
  const Planes base = noise(3, format);
  const Planes residual = linearise_standardised(device, noise(1, format), noise(2, format), base, {1, 1, 1},
                                                 {base.size(), {0.8, {1, 1, 1}}}, {0.1F, Muting::AnyContrast});
  QuadraticForm form(device, base, 4);
  for (int channel = 0; channel < 2; ++channel) form.add_residual(residual, {1, 0.5});
  // The schedule Fused has another kernel for moving rows of a single voxel.
  for (const Planes& moving : {features, to_device(device, noise_image({1, 2, 2}, feature_planes, 0, 1, 1), format)})
    add_features(device, {{features}, {moving}, noise(3), spacing, shift}, {1, 1, 1}, {1, 0.5}, form);
  const Planes& map = form.proximal_map();
  flow(device, {}, noise(9, format), map, noise(3, format), noise(3, format), noise(3, format));
  Planes dual;
  iterate(device, {}, 1, map, noise(3, format), dual);
  const Cells cells(base.size(), Vec3(3, 3, 3), 2);
  for (const Planes& data_term : {residual, map})
    spread(device, pool(device, {}, {data_term, base}, cells).base, cells, base.size());
  TgvState second_order;
  iterate_tgv(device, {.tgv = 2}, 1, residual, noise(3, format), second_order);
  hide(device, {noise(1, format), noise(1, format)}, mark_blank(device, noise(1, format), 0.5, noise(1), shift), 0.5);

  const PatchGrid patches{.size = {3, 3, 3}, .stride = {6, 3, 3}, .reach = {1, 1, 1}};
  match_patches(device, noise(1, format), noise(2, format), noise(2, format), patches, 0.01, false);
  plant_seeds(device, {{{2, 2, 1}, {1, 0, 0}}}, {{{7, 3, 1}, {}}}, 3, spacing, noise(3));

  const MaskedImage image{noise(1, format), noise(1, format)};
  const Affine pose{Mat3::diagonal({10, 6, 4}), {4, 2, 1}};
  const Planes samples = device.allocate(samples_size(1), 2);
  measure_mass(device, image);
  draw_samples(device, image, pose, samples);
  MutualInformation(device).measure(samples, image, {64, 37}, {&pose, 1}, MutualInformation::Gradient::With);
}

void launch_interpolation_kernels(Device& device) {
  const Planes positions = to_device(device, noise_image({5, 3, 2}, 3, 1, 3, 1), Format::Float);
  const Planes source = device.allocate({4, 3, 2}, 1);
  const Planes target = device.allocate(positions.size(), 1);
  for (const int degree : {3, 5}) sample_spline(device, degree, source, positions, 0, target);
  for (const bool votes : {false, true})
    pick(device, source.buffer, source.size(), positions, votes, pixels_of(std::array{0.0F}), target.buffer);
}

void register_tiny_pair(const Configuration& configuration) {
  DeviceOptions profiled = configuration.options;
  profiled.profile = true;
  Device device(profiled);
  const Options options{.step_sigma = 0.8,
                        .coarsest = 3,
                        .max_levels = 2,
                        .warps = {{1}},
                        .iterations = {{2}},
                        .precision = configuration.format == Format::Half ? Precision::Half : Precision::Float};
  const Registration result =
      register_pair(device, tiny_pair(), options, {.warped = true, .jacobian = true, .energies = true});
  launch_remaining_kernels(device, configuration.format);
  launch_interpolation_kernels(device);
  launch_guide_kernels(device, configuration.format);
  launch_measure_kernels(device);

  fmt::print("levels {}\n", result.summary.levels.size());
  for (const KernelTime& kernel : device.take_profile()) fmt::print("launched {}\n", kernel.name);
  for (const KernelReport& kernel : device.kernels()) {
    fmt::print("built {} {} {:d}\n", voxel_count(kernel.shape.group), kernel.local_bytes, !kernel.adjustment.empty());
  }
  for (std::size_t voxel = 0; voxel < result.field.grid.voxels(); ++voxel) {
    const auto& [x, y, z] = result.field.components();
    fmt::print("vector {} {} {}\n", x[voxel], y[voxel], z[voxel]);
  }
}

void run(const std::vector<std::string>& words) {
  if (words.at(0) == "racy") return launch_faulty({.name = "racy", .source = racy_source});
  if (words[0] == "overrun") return launch_faulty({.name = "overrun", .source = overrun_source});
  if (words.size() > 1) {
    (words[1] == "kernel-items" ? driver_limits.kernel_items : driver_limits.build_items) = std::stoul(words.at(2));
  }
  register_tiny_pair(configuration(words[0]));
}

}  // namespace
}  // namespace voxflow

int main(int count, char** words) {
  try {
    voxflow::run({words + 1, words + count});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
