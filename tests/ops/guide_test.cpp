// The kernels of landmarks, labels, and rigid and incompressible masks.
#include <cmath>

#include "ops/guide/expansion.h"
#include "ops/guide/paint.h"
#include "ops/guide/pull.h"
#include "ops/kernel_fixture.h"

namespace voxflow {
namespace {

ExactImage rounded_down(ExactImage image) {
  for (double& value : image.values) value = std::floor(value);
  return image;
}

TEST_P(AnyKernel, AddPull) {
  const ExactImage base = noise(3, -1, 1);
  const std::array ways{noise(3, -2, 2), noise(3, -2, 2)};
  const std::array weights{noise(1, 0, 1), noise(1, 0, 1)};
  const std::array stiffnesses{0.7, 150.0};
  QuadraticForm form(device, stored(base), 2);
  for (int i = 0; i < 2; ++i) add_pull(device, {floats(ways[i]), floats(weights[i])}, stiffnesses[i], form);
  // The form is a multiple of the identity, so its proximal map is too.
  const ExactImage expected = reference::tabulate(size, 9, [&](const Voxel& voxel, int entry) {
    double curvature = 0;
    double linear = 0;
    for (int i = 0; i < 2; ++i) {
      const double own = std::min(stiffnesses[i] * weights[i].at(voxel), 100.0);
      curvature += own;
      linear -= own * (base.at(voxel, entry % 3) + ways[i].at(voxel, entry % 3));
    }
    return (entry < 3 ? curvature : entry < 6 ? 0 : linear) / (1 + curvature);
  });
  EXPECT_TRUE(agrees(form.proximal_map(), expected));
}

TEST_P(FloatKernel, PullEnergy) {
  const ExactImage way = noise(3, -2, 2);
  const ExactImage weight = noise(1, 0, 1);
  double sum = 0;
  for_each_voxel(size, [&](const Voxel& at) { sum += weight.at(at) * dot(way.vector(at), way.vector(at)) / 2; });
  EXPECT_NEAR(pull_energy(device, {floats(way), floats(weight)}), sum / voxel_count(size), 1e-5);
}

TEST_P(FloatKernel, PullOfPoints) {
  const Vec3 radius{4, 2.5, 1.5};
  const ExactImage drawn = noise({12, 1, 1}, 6, -0.25, 1.25);
  std::vector<PointPull> points(12);
  for (int i = 0; i < 12; ++i) {
    for (int axis = 0; axis < 3; ++axis) {
      points[i].position[axis] = float(drawn.at({i, 0, 0}, axis) * (size[axis] - 1));
      points[i].way[axis] = float(drawn.at({i, 0, 0}, 3 + axis));
    }
  }
  // The sum of the shares, and then that of the ways along one axis.
  const auto sums = [&](const Voxel& voxel, int component) {
    std::pair<double, double> sum;
    for (const auto& [position, way] : points) {
      const Vec3 apart =
          inverse(Mat3::diagonal(radius)) * (to_point(voxel) - Vec3(position[0], position[1], position[2]));
      const double share = std::pow(std::max(1 - dot(apart, apart), 0.0), 3);
      sum = {sum.first + share, sum.second + share * way[component]};
    }
    return sum;
  };
  const Pull pull = pull_of_points(device, size, points, radius);
  EXPECT_TRUE(agrees(pull.weight, reference::tabulate(size, 1, [&](const Voxel& voxel, int) {
                       return std::min(sums(voxel, 0).first, 1.0);
                     })));
  EXPECT_TRUE(agrees(pull.way, reference::tabulate(size, 3, [&](const Voxel& voxel, int component) {
                       const auto [shares, ways] = sums(voxel, component);
                       return ways / std::max(shares, 1.0);
                     })));
  EXPECT_TRUE(agrees(pull_of_points(device, size, {}, radius).way, ExactImage(size, 3)));
}

TEST_P(FloatKernel, PullOfBodies) {
  const std::array maps{Affine{}, Affine{0.125 * Mat3::rotation({0.3, -1, 0.2}), {1, -2, 0.5}},
                        Affine{0.0625 * Mat3::rotation({2, 0.1, 1}), {-0.5, 0, 3}}};
  const ExactImage bodies = rounded_down(noise(1, 0, 2.9));
  const ExactImage field = noise(3, -2, 2);
  const Vec3 free_axes{1, 0, 1};
  const Pull pull = pull_of_bodies(device, floats(bodies), {{}, {to_map(maps[1]), 1}, {to_map(maps[2]), 1}},
                                   floats(field), free_axes);
  EXPECT_TRUE(agrees(pull.weight,
                     reference::tabulate(size, 1, [&](const Voxel& at, int) { return bodies.at(at) > 0 ? 1 : 0; })));
  EXPECT_TRUE(agrees(pull.way, reference::tabulate(size, 3, [&](const Voxel& voxel, int axis) {
                       const auto body = static_cast<int>(bodies.at(voxel));
                       return body == 0 ? 0
                                        : free_axes[axis] * (maps[body](to_point(voxel)) - field.vector(voxel))[axis];
                     })));
}

TEST_P(FloatKernel, Dilatation) {
  const ExactImage determinants = noise(1, -0.5, 2.5);
  const ExactImage mask = rounded_down(noise(1, 0, 1.9));
  EXPECT_TRUE(agrees(dilatation(device, floats(determinants), 1.25, floats(mask)),
                     reference::tabulate(size, 1, [&](const Voxel& voxel, int) {
                       return mask.at(voxel) * std::log(std::clamp(1.25 * determinants.at(voxel), 0.5, 2.0));
                     })));
}

TEST_P(AnyKernel, Paint) {
  const ExactImage colours = rounded_down(noise(1, 0, 5.9));
  EXPECT_TRUE(
      agrees(paint(device, floats(colours), 4, format),
             reference::tabulate(size, 4, [&](const Voxel& at, int c) { return colours.at(at) == c + 1 ? 1 : 0; })));
}

}  // namespace
}  // namespace voxflow
