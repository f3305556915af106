#include <cmath>

#include "ops/confidence/expected_error.h"
#include "ops/kernel_fixture.h"

namespace voxflow {
namespace {

ExactImage with_holes(ExactImage image) {
  for (std::size_t at = 5; at < image.values.size(); at += 23) image.values[at] = NAN;
  return image;
}

TEST_P(FloatKernel, PairMomentsAndDoubtsLeaveOutMissingVoxels) {
  const ExactImage fixed = noise(1, -1, 1);
  const ExactImage warped = with_holes(noise(1, -1, 1));
  const MatchedImages images{floats(fixed), floats(warped)};
  EXPECT_TRUE(agrees(pair_moments(device, images), reference::tabulate(size, 6, [&](const Voxel& at, int moment) {
                       const double f = fixed.at(at);
                       const double w = warped.at(at);
                       return std::isnan(w) ? 0 : std::array{1.0, f, w, f * f, w * w, f * w}[moment];
                     })));
  const ExactImage miss = noise(3, -1, 1);
  const ExactImage bend = noise(3, -1, 1);
  const ExactImage expected = reference::tabulate(size, 1, [&](const Voxel& at, int) {
    return std::isnan(warped.at(at)) ? 0 : std::pow(norm(miss.vector(at)), 2) + std::pow(norm(bend.vector(at)), 2);
  });
  EXPECT_TRUE(agrees(squared_doubts(device, images, floats(miss), floats(bend)), expected));
}

TEST_P(FloatKernel, SharedStructure) {
  const std::array images{noise(1, -1, 1), size[0] > 2 ? with_holes(noise(1, -1, 1)) : noise(1, -1, 1)};
  const ExactImage share = noise(1, 0.5, 1);
  const ExactImage means = noise(2, -0.5, 0.5);
  const ExactImage variances = noise(2, 0.2, 1);
  const ExactImage covariance = noise(1, -1, 1);
  const ExactImage moments = reference::tabulate(size, 6, [&](const Voxel& at, int moment) {
    const double f = means.at(at, 0);
    const double w = means.at(at, 1);
    const double together = std::copysign(0.1, covariance.at(at));
    return share.at(at) *
           std::array{1.0, f, w, f * f + variances.at(at, 0), w * w + variances.at(at, 1), f * w + together}[moment];
  });
  const ExactImage expected = reference::tabulate(size, 8, [&](const Voxel& at, int entry) {
    std::array<Vec3, 2> gradients;
    double residual = 0;
    for (int side = 0; side < 2; ++side) {
      const double gain = (side == 0 && covariance.at(at) < 0 ? -1 : 1) / std::sqrt(variances.at(at, side) + 1.6e-5);
      residual = gain * (images[side].at(at) - means.at(at, side)) - residual;
      for (int axis = 0; axis < 3; ++axis)
        gradients[side][axis] = gain * reference::central_difference(images[side], at, 0, axis);
    }
    const auto& [f, w] = gradients;
    if (std::isnan(residual + norm(w))) return 0.0;
    const auto mixed = [&](int j, int k) {
      return (gradients[0][j] * gradients[1][k] + gradients[0][k] * gradients[1][j]) / 2;
    };
    return std::array{f[0] * w[0], f[1] * w[1], f[2] * w[2],         mixed(1, 2),
                      mixed(0, 2), mixed(0, 1), residual * residual, 1.0}[entry];
  });
  EXPECT_TRUE(
      agrees(shared_structure(device, {floats(images[0]), floats(images[1])}, floats(moments)), expected, 1e-5));
}

TEST_P(FloatKernel, ExpectedError) {
  const ExactImage warped = with_holes(noise(1, -1, 1));
  const ExactImage doubts = noise(1, 0, 0.01);
  ExactImage structure = noise(8, 0.5, 1);
  // The tensors are clearly definite, or else clearly not.
  const auto is_definite = [&](const Voxel& at) { return dense_index(size, at) % 4 != 1; };
  for_each_voxel(size, [&](const Voxel& at) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool has_plane = size[(axis + 1) % 3] > 1 && size[(axis + 2) % 3] > 1;
      structure(at, 3 + axis) = has_plane ? 0.6 * (structure(at, 3 + axis) - 0.75) : 0;
      if (size[axis] == 1) structure(at, axis) = 0;
      if (!is_definite(at) && axis < 2) structure(at, axis) *= -1;
    }
  });
  const ErrorScale scale{spacing, 20, 0.9};
  const ExactImage expected = reference::tabulate(size, 1, [&](const Voxel& at, int) {
    const auto entry = [&](int plane) { return structure.at(at, plane); };
    Mat3 tensor{
        {Vec3(entry(0), entry(5), entry(4)), Vec3(entry(5), entry(1), entry(3)), Vec3(entry(4), entry(3), entry(2))}};
    const double leak = 0.005 * std::abs(entry(0) + entry(1) + entry(2));
    for (int axis = 0; axis < 3; ++axis) tensor[axis][axis] = size[axis] > 1 ? entry(axis) - leak : 1;
    double variance = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (size[axis] > 1) variance += spacing[axis] * spacing[axis] * inverse(tensor)[axis][axis];
    }
    variance *= (entry(6) / entry(7) + 1e-4) / scale.samples;
    const bool is_known = tensor[0][0] > 0 && tensor[1][1] > 0 && !std::isnan(warped.at(at));
    return std::sqrt((is_known ? std::min(variance, 0.81) : 0.81) + doubts.at(at));
  });
  EXPECT_TRUE(agrees(
      expected_error(device, {floats(noise(1, -1, 1)), floats(warped)}, floats(structure), floats(doubts), scale),
      expected, 1e-5));
}

}  // namespace
}  // namespace voxflow
