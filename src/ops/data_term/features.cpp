#include "ops/data_term/features.h"

#include <cmath>

#include "ops/arguments.h"
#include "ops/image/blur.h"
#include "ops/march.h"

namespace voxflow {
namespace {

/// Mirrors what a work-group of cl/data_term/feature_sums.cl stores.
struct FeatureSums {
  enum { F = 0, W = feature_planes, FF = 2 * feature_planes, WW, FW, Voxels, AllFF, Energy, Count = 32 };
  std::array<float, Count> values;
};

/// Mirrors FeatureTerm in cl/include/feature_form.cl.
struct FeatureConstants {
  PerAxis gradient_scale;
  HuberCost cost;
  PerAxis rim;
};

/// One build of the single-pass blur serves all the usual sigmas.
Gaussian narrow_gaussian(const Vec3& sigmas) {
  Gaussian gaussian(sigmas);
  gaussian.widest = std::max(std::ranges::max(sigmas.values), 0.8);
  return gaussian;
}

}  // namespace

Size3 FeatureScale::halo() const {
  Size3 halo;
  for (int axis = 0; axis < 3; ++axis) {
    halo[axis] = static_cast<int>(std::ceil(norm(offsets[axis]))) +
                 static_cast<int>(gaussian_weights(patch[axis], 1000).size() / 2 +
                                  gaussian_weights(smoothing[axis], 1000).size() / 2);
  }
  return halo;
}

Planes self_similarity(Device& device, const Planes& image, const FeatureScale& scale) {
  Planes features = device.lease(image.size(), feature_planes, image.format);
  Planes differences = device.lease_like(features);
  device.launch({"patch_differences", {{"STATE", image.format}}}, image.size(),
                {image.layout, to_map({scale.offsets}), image, differences});
  blur(device, std::move(differences), narrow_gaussian(scale.patch), features);
  device.launch({"self_similarity", {{"STATE", image.format}}}, image.size(),
                {image.layout, float(scale.eps * scale.eps), InOut{features}});
  if (scale.smoothing == Vec3{}) return features;
  Planes smooth = device.lease_like(features);
  blur(device, std::move(features), narrow_gaussian(scale.smoothing), smooth);
  return smooth;
}

void add_features(Device& device, const FeaturePair& pair, const Vec3& gradient_scale, const FeatureCost& cost,
                  QuadraticForm& form) {
  const Planes& fixed = pair.fixed.image;
  const FeatureConstants term{per_axis(gradient_scale), {float(cost.weight), float(cost.corner)}, per_axis(cost.rim)};
  const auto [base, residual_cost, residual, earlier, sums, maps] = form.next_term();
  if (device.tuning().schedule != Schedule::Fused || pair.moving.image.size()[0] == 1) {
    const Planes warped = warp(device, pair.field, pair.spacing, pair.to_moving, pair.moving, pair.fixed.mask);
    return device.launch({"linearise_features", {{"STATE", fixed.format}}}, fixed.size(),
                         {fixed.layout, term, fixed, warped, base, residual_cost, residual, earlier, sums, maps});
  }
  const Kernel kernel{"features_march", {{"STATE", fixed.format}}};
  const Shape& shape = device.shape(kernel);
  const MarchPlan march = plan_march(device.info(), shape, fixed.size(), {shape.group[0] - 2, shape.group[1] - 2, 2});
  device.launch_groups(
      kernel, march.groups,
      {fixed.layout, march.slices, term, Warping(pair.spacing, pair.to_moving, pair.moving.image.layout), pair.field,
       fixed, pair.fixed.mask, pair.moving.image, pair.moving.mask, base, residual_cost, residual, earlier, sums,
       maps});
}

FeatureAgreement compare_features(Device& device, const MaskedImage& fixed, const Planes& warped,
                                  const FeatureCost& cost) {
  const Size3& size = warped.size();
  const Kernel kernel{.name = "feature_sums", .defines = {{"STATE", warped.format}}, .walks_columns = true};
  std::vector<FeatureSums> partials(device.groups(kernel, size));
  const Buffer results = device.scratch(partials.size() * sizeof(FeatureSums));
  device.launch(kernel, size, {warped.layout, float(cost.corner), fixed.image, fixed.mask, warped, results});
  device.read(results, std::as_writable_bytes(std::span(partials)));

  std::array<double, FeatureSums::Count> sums{};
  for (const FeatureSums& partial : partials) {
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += partial.values[i];
  }
  const double voxels = sums[FeatureSums::Voxels];
  if (!(voxels > 0)) return {};
  const auto covariance = [&](int products, int first, int second) {
    double value = sums[products];
    for (int c = 0; c < feature_planes; ++c) value -= sums[first + c] * sums[second + c] / voxels;
    return value;
  };
  // Keeps the rounding errors of even images from correlating.
  const double floor = 1e-4 * voxels;
  return {covariance(FeatureSums::FW, FeatureSums::F, FeatureSums::W) /
              std::sqrt((covariance(FeatureSums::FF, FeatureSums::F, FeatureSums::F) + floor) *
                        (covariance(FeatureSums::WW, FeatureSums::W, FeatureSums::W) + floor)),
          sums[FeatureSums::FF] / (sums[FeatureSums::AllFF] + floor), voxels, sums[FeatureSums::FF],
          cost.weight * sums[FeatureSums::Energy] / static_cast<double>(voxel_count(size))};
}

}  // namespace voxflow
