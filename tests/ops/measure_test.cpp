#include <cmath>

#include "ops/field/strain.h"
#include "ops/kernel_fixture.h"
#include "ops/measure/average.h"
#include "ops/measure/distance.h"

namespace voxflow {
namespace {

const Mat3 measured_turn = Mat3::rotation({0.3, -0.5, 0.7});

TEST_P(FloatStencil, WorldGradientIsTheCentralDifferenceAlongTheWorldsAxes) {
  const Image field = noise(3, -1, 1);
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
    const Mat3 stretch = Mat3{{rows[0].vector(voxel), rows[1].vector(voxel), rows[2].vector(voxel)}} - (-1 * Mat3{});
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
  Image values = noise(1, -1, 4);
  values.values[0] = 0;
  const Planes planes = floats(values);
  take_logarithm(device, planes);
  for (double& value : values.values) value = value > 0 ? std::log(value) : NAN;
  EXPECT_TRUE(agrees(planes, values));
}

TEST_P(FloatKernel, DistancesLeadToTheNearestSeed) {
  const auto [width, height, depth] = size;
  const std::array<Voxel, 3> seeds{{{width - 1, 0, depth / 2}, {width / 3, height - 1, 0}, {0, height / 2, depth - 1}}};
  Image marked(size, 1, INFINITY);
  for (const Voxel& seed : seeds) marked(seed) = 0;
  const Planes squares = float_output(1);
  squared_distances(device, floats(marked), spacing, squares);
  EXPECT_TRUE(agrees(squares, reference::tabulate(size, 1, [&](const Voxel& voxel, int) {
                       double least = INFINITY;
                       for (const Voxel& seed : seeds)
                         least = std::min(least, norm(Mat3::diagonal(spacing) * (to_point(voxel) - to_point(seed))));
                       return least * least;
                     })));
}

TEST_P(FloatKernel, WeightedTotalsLeaveOutWhatIsMissing) {
  Image inputs = noise(3, -1, 1);
  for (double& value : inputs.values) value = value < -0.4 ? NAN : value > 0.9 ? INFINITY : value;
  const Vec3 weights{0.5, 2, 1.25};
  for (const Total kind : {Total::Sum, Total::Mean}) {
    const Planes totals = floats(Image(size, 2));
    for (int input = 0; input < 3; ++input) add_weighted(device, floats(inputs), input, weights[input], kind, totals);
    EXPECT_TRUE(agrees(totals.first(1), reference::tabulate(size, 1, [&](const Voxel& voxel, int) {
                         double sum = 0;
                         double weight = 0;
                         for (int input = 0; input < 3; ++input) {
                           if (!std::isfinite(inputs.at(voxel, input))) continue;
                           sum += weights[input] * inputs.at(voxel, input);
                           weight += weights[input];
                         }
                         return kind == Total::Sum ? sum : sum / weight;
                       })));
  }
}

TEST_P(FloatKernel, VoteElectsTheHeaviestOrMarksATie) {
  const std::vector<std::int32_t> weights{0, 2, 1, 1, 2};
  const Image drawn = noise(5, 0, 3.9);
  const std::vector<std::int32_t> ballots(drawn.values.begin(), drawn.values.end());
  std::vector<std::int32_t> expected(voxel_count(size));
  for (std::size_t voxel = 0; voxel < expected.size(); ++voxel) {
    std::array<int, 4> votes{};
    for (std::size_t voter = 0; voter < weights.size(); ++voter)
      votes.at(ballots[voter * expected.size() + voxel]) += weights[voter];
    const auto most = std::ranges::max_element(votes);
    expected[voxel] = std::ranges::count(votes, *most) > 1 ? -1 : most - votes.begin();
  }
  EXPECT_EQ(vote(device, ballots, weights, size[0], size[1] * size[2]), expected);
}

}  // namespace
}  // namespace voxflow
