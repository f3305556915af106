#include <cmath>

#include "ops/field/strain.h"
#include "ops/kernel_fixture.h"

namespace voxflow {
namespace {

const Mat3 measured_turn = Mat3::rotation({0.3, -0.5, 0.7});

TEST_P(FloatStencil, WorldGradientIsTheCentralDifferenceAlongTheWorldsAxes) {
  const ExactImage field = noise(3, -1, 1);
  const Mat3 to_index = inverse(measured_turn * Mat3::diagonal(spacing));
  const Planes gradient = float_output(3);
  world_gradient(device, floats(field), 1, to_index, gradient);
  EXPECT_TRUE(agrees(gradient, reference::tabulate(size, 3, [&](const Voxel& voxel, int world) {
                       Vec3 per_voxel;
                       for (int axis = 0; axis < 3; ++axis)
                         per_voxel[axis] = reference::central_difference(field, voxel, 1, axis);
                       return dot(per_voxel, to_index.column(world));
                     })));
}

/// The roots of the characteristic cubic in falling order, and the norm.
std::array<double, 4> strain_invariants(const Mat3& tensor) {
  const auto frobenius = [](const Mat3& m) { return std::sqrt(dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2])); };
  const double mean = (tensor[0][0] + tensor[1][1] + tensor[2][2]) / 3;
  const Mat3 deviator = tensor - mean * Mat3{};
  const double radius = frobenius(deviator) / std::sqrt(6.0);
  const double angle = std::acos(std::clamp(determinant((1 / radius) * deviator) / 2, -1.0, 1.0)) / 3;
  const auto root = [&](int turn) { return mean + 2 * radius * std::cos(angle - turn * 2 * M_PI / 3); };
  return {root(0), root(1), root(2), frobenius(tensor)};
}

TEST_P(FloatKernel, StrainIsHalfTheChangeOfTheMetric) {
  const std::array rows{noise(3, -0.5, 0.5), noise(3, -0.5, 0.5), noise(3, -0.5, 0.5)};
  const auto green_lagrange = [&](const Voxel& voxel) {
    const Mat3 stretch = Mat3{{rows[0].vector(voxel), rows[1].vector(voxel), rows[2].vector(voxel)}} + Mat3{};
    return 0.5 * (transpose(stretch) * stretch - Mat3{});
  };
  const Planes tensor = float_output(6);
  const Planes invariants = float_output(4);
  strain(device, {floats(rows[0]), floats(rows[1]), floats(rows[2])}, {}, StrainTensor::GreenLagrange, tensor,
         invariants);
  EXPECT_TRUE(
      agrees(tensor, reference::tabulate(size, 6, [&](const Voxel& voxel, int entry) {
               return green_lagrange(voxel)[std::array{0, 0, 0, 1, 1, 2}[entry]][std::array{0, 1, 2, 1, 2, 2}[entry]];
             })));
  EXPECT_TRUE(agrees(invariants, reference::tabulate(size, 4, [&](const Voxel& voxel, int which) {
                       return strain_invariants(green_lagrange(voxel))[which];
                     })));
}

TEST_P(FloatKernel, LogarithmIsMissingWhereThereIsNone) {
  ExactImage values = noise(1, -1, 4);
  values.values[0] = 0;
  const Planes planes = floats(values);
  take_logarithm(device, planes);
  for (double& value : values.values) value = value > 0 ? std::log(value) : NAN;
  EXPECT_TRUE(agrees(planes, values));
}

}  // namespace
}  // namespace voxflow
