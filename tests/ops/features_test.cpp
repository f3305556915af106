// The self-similarity features and their data term, and the kernels that hide a blank.
#include "ops/data_term/features.h"

#include <cmath>
#include <numeric>
#include <utility>

#include "ops/image/blank.h"
#include "ops/kernel_fixture.h"
#include "reference/sampling.h"

namespace voxflow {
namespace {

/// Trust from 0.5 to 1 weighs a residual from 0 to 1.
double weight_at(const ExactImage& image, const Voxel& voxel, int component) {
  return std::clamp(2 * image.at(voxel, component) - 1, 0.0, 1.0);
}

ExactImage exact_features(const ExactImage& image, const FeatureScale& scale) {
  const ExactImage distances = reference::blur(
      reference::tabulate(image.size, feature_planes,
                          [&](const Voxel& voxel, int pair) {
                            const auto neighbour = [&](int axis, int side) {
                              const Vec3 offset = (side == 0 ? 1.0 : -1.0) * scale.offsets.column(axis);
                              return reference::trilinear(image, to_point(voxel) + offset);
                            };
                            return std::pow(neighbour(pair / 4, pair % 2) - neighbour((pair / 4 + 1) % 3, pair / 2 % 2),
                                            2);
                          }),
      scale.patch);
  return reference::tabulate(image.size, feature_planes, [&](const Voxel& voxel, int feature) {
    double least = INFINITY;
    double mean = 0;
    for (int c = 0; c < feature_planes; ++c) {
      least = std::min(least, distances.at(voxel, c));
      mean += distances.at(voxel, c) / feature_planes;
    }
    return std::exp(-(distances.at(voxel, feature) - least) / (mean - least + scale.eps * scale.eps));
  });
}

TEST_P(AnyKernel, SelfSimilarity) {
  const ExactImage image = noise(1, 0, 1);
  const FeatureScale scale{
      Mat3::rotation({0.2, -0.1, 0.4}) * Mat3::diagonal({2, 1.5, 1}), {0.8, 0.6, 0.4}, 0.2, {0.6, 0.5, 0}};
  // The kernel's exponential is good to 0.003.
  const double tolerance = format == Format::Half ? 6e-3 : 3e-3;
  EXPECT_TRUE(agrees(self_similarity(device, stored(image), scale),
                     reference::blur(exact_features(image, scale), scale.smoothing), tolerance));
}

TEST_P(AnyKernel, WarpWithSeveralComponents) {
  const ExactImage moving = noise({9, 6, 5}, feature_planes, 0, 1);
  const ExactImage field = noise(3, -1, 1);
  const Affine to_moving{Mat3::diagonal({0.2, 0.3, 0.25}), {0.7, 0.4, 0.6}};
  const Planes warped = warp(device, floats(field), spacing, to_moving, {stored(moving)}, {});
  const auto sampled = [&](const Voxel& voxel, int c) {
    const Vec3 step = inverse(Mat3::diagonal(spacing)) * field.vector(voxel);
    return reference::trilinear(moving, to_moving(to_point(voxel) + step), c);
  };
  EXPECT_TRUE(agrees(warped.first(feature_planes), reference::tabulate(size, feature_planes, sampled), 1e-5));
}

/// The features' quadratic form at a voxel: its matrix and its linear part. The last plane of `warped` is the trust.
std::pair<Mat3, Vec3> form_at(const Voxel& voxel, const ExactImage& fixed, const ExactImage& warped,
                              const ExactImage& base, const Vec3& gradient_scale, const FeatureCost& cost) {
  Mat3 matrix = 0 * Mat3{};
  Vec3 linear;
  double length = 0;
  for (int c = 0; c < feature_planes; ++c) {
    Vec3 g;
    for (int axis = 0; axis < 3; ++axis) {
      g[axis] = gradient_scale[axis] * std::midpoint(reference::central_difference(fixed, voxel, c, axis),
                                                     reference::central_difference(warped, voxel, c, axis));
    }
    const double residual = warped.at(voxel, c) - fixed.at(voxel, c);
    length = std::hypot(length, residual);
    for (int row = 0; row < 3; ++row) matrix[row] = matrix[row] + g[row] * g;
    linear = linear + (residual - dot(g, base.vector(voxel))) * g;
  }
  const bool is_on_rim = std::min(voxel[0], fixed.size[0] - 1 - voxel[0]) < cost.rim[0];
  const double curvature =
      is_on_rim ? 0 : weight_at(warped, voxel, feature_planes) * cost.weight / std::max(length, cost.corner);
  return {curvature * matrix, curvature * linear};
}

// The schedule Fused warps on the way, unless the moving rows have a single voxel.
TEST_P(AnyStencil, AddFeatures) {
  const ExactImage fixed = noise(feature_planes, 0, 1);
  const ExactImage trust = noise(1, 0.3, 1);
  const ExactImage field = noise(3, -1, 1);
  const ExactImage base = noise(3, -1, 1);
  const Vec3 gradient_scale{0.9, 1, 0.4};
  // Lengths lie on both sides of the corner.
  const FeatureCost cost{1.5, 1.1, {1.5, 0, 0}};
  for (const int width : {15, 1}) {
    const ExactImage moving = noise({width, 12, 6}, feature_planes, 0, 1);
    // The last voxels of the longest rows point between the last moving voxel and the face.
    const Affine to_moving{Mat3::diagonal({width > 1 ? 0.21 : 0, 0.3, 0.25}), {width > 1 ? 0.4 : 0, 0.4, 0.6}};
    const ExactImage warped = reference::tabulate(size, feature_planes + 1, [&](const Voxel& voxel, int c) {
      const Vec3 step = inverse(Mat3::diagonal(spacing)) * field.vector(voxel);
      return c < feature_planes ? reference::trilinear(moving, to_moving(to_point(voxel) + step), c) : trust.at(voxel);
    });
    for (const int terms : {1, 2}) {
      QuadraticForm form(device, stored(base), terms);
      for (int term = 0; term < terms; ++term) {
        add_features(device, {{stored(fixed), stored(trust)}, {stored(moving)}, floats(field), spacing, to_moving},
                     gradient_scale, cost, form);
      }
      const ExactImage map = reference::tabulate(size, QuadraticForm::planes, [&](const Voxel& voxel, int entry) {
        const auto [matrix, linear] = form_at(voxel, fixed, warped, base, gradient_scale, cost);
        const Mat3 solved = inverse(Mat3{} - -terms * matrix);
        const int c = entry % 3;
        return std::array{1 - solved[c][c], -solved[(c + 1) % 3][(c + 2) % 3], terms * (solved * linear)[c]}[entry / 3];
      });
      EXPECT_TRUE(agrees(form.proximal_map(), map, format == Format::Half ? half_rounding : 1e-5))
          << width << " " << terms;
    }
  }
}

TEST_P(AnyKernel, FeatureSums) {
  const ExactImage fixed = noise(feature_planes, 0, 1);
  const ExactImage warped = noise(feature_planes + 1, 0.55, 1);
  const FeatureCost cost{2, 1.4};
  double voxels = 0;
  double energy = 0;
  double all_structure = 0;
  std::array<Vec3, feature_planes> sums{};
  Vec3 products;
  for_each_voxel(size, [&](const Voxel& voxel) {
    const double weight = weight_at(warped, voxel, feature_planes);
    Vec3 means;
    double length = 0;
    for (int c = 0; c < feature_planes; ++c) {
      means = means + (1.0 / feature_planes) * Vec3(fixed.at(voxel, c), warped.at(voxel, c), 0);
      length = std::hypot(length, warped.at(voxel, c) - fixed.at(voxel, c));
    }
    for (int c = 0; c < feature_planes; ++c) {
      const Vec3 own = Vec3(fixed.at(voxel, c), warped.at(voxel, c), 0) - means;
      sums[c] = sums[c] + weight * own;
      products = products + weight * Vec3(own[0] * own[0], own[1] * own[1], own[0] * own[1]);
      all_structure += own[0] * own[0];
    }
    voxels += weight;
    energy += weight * (length < cost.corner ? length * length / (2 * cost.corner) : length - cost.corner / 2);
  });
  const FeatureAgreement found = compare_features(device, {stored(fixed)}, stored(warped), cost);
  EXPECT_NEAR(found.voxels, voxels, 1e-4 * voxels);
  EXPECT_NEAR(found.share, products[0] / all_structure, 1e-3);
  EXPECT_NEAR(found.energy, cost.weight * energy / static_cast<double>(voxel_count(size)), 1e-4);
  for (const Vec3& sum : sums)
    products = products - (1 / voxels) * Vec3(sum[0] * sum[0], sum[1] * sum[1], sum[0] * sum[1]);
  if (voxel_count(size) > 1) {
    EXPECT_NEAR(found.correlation, products[2] / std::sqrt(products[0] * products[1]), 1e-3);
  }
}

TEST_P(AnyKernel, MarkBlankAndHide) {
  ExactImage image = noise(1, 0.5, 1);
  for (std::size_t i = 0; i < image.values.size(); i += 2) image.values[i] = 0.25;
  // The region ends at y = 2.5.
  const ExactImage region = reference::tabulate({1, 2, 1}, 1, [](const Voxel& voxel, int) { return 1 - voxel[1]; });
  const auto is_blank = [&](const Voxel& voxel) { return image.at(voxel) == 0.25 && voxel[1] < 3; };
  const Planes marks = mark_blank(device, stored(image), 0.25, floats(region), {0.4 * Mat3{}});
  EXPECT_TRUE(
      agrees(marks, reference::tabulate(size, 1, [&](const Voxel& voxel, int) { return is_blank(voxel) ? 1 : 0; })));

  const ExactImage mask = noise(1, -1, 1);
  const MaskedImage hidden = hide(device, {stored(image), stored(mask)}, marks, 0.5);
  EXPECT_TRUE(agrees(hidden.image, reference::tabulate(size, 1, [&](const Voxel& voxel, int) {
                       return is_blank(voxel) ? NAN : image.at(voxel);
                     })));
  EXPECT_TRUE(agrees(hidden.mask, reference::tabulate(size, 1, [&](const Voxel& voxel, int) {
                       return is_blank(voxel) ? std::min(mask.at(voxel), 0.0) : mask.at(voxel);
                     })));
}

}  // namespace
}  // namespace voxflow
