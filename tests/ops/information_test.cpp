// The kernels of the initial alignment.
#include "ops/align/information.h"

#include <cmath>

#include "ops/align/mass.h"
#include "ops/kernel_fixture.h"
#include "reference/sampling.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

constexpr auto with_gradient = MutualInformation::Gradient::With;

/// From the samples' cube to a volume's voxels, askew and a little too far, so that some points fall outside.
Affine over(const Size3& size, double turn) {
  return {Mat3::diagonal(to_point(size)) * Mat3::rotation({turn, -0.7 * turn, 0.4 * turn}), Grid{size}.center()};
}

Vec3 sample_point(std::size_t number, std::size_t points) {
  const auto wrapped = [&](std::uint32_t step) { return std::ldexp(static_cast<std::int32_t>(number * step), -32); };
  return {wrapped(0xc13fa9a9), wrapped(0x91e10da5), (static_cast<double>(number) + 0.5) / points - 0.5};
}

/// The intensity and the weight at each of the samples' points.
ExactImage drawn(const ExactImage& image, const ExactImage& mask, const Affine& pose, const Size3& samples) {
  return reference::tabulate(samples, 2, [&](const Voxel& voxel, int component) {
    const Vec3 position = pose(sample_point(dense_index(samples, voxel), voxel_count(samples)));
    if (component == 0) return reference::trilinear(image, position);
    for (int axis = 0; axis < 3; ++axis) {
      if (position[axis] < -0.5 || position[axis] >= image.size[axis] - 0.5) return 0.0;
    }
    return std::clamp(4 * reference::trilinear(mask, position) - 3, 0.0, 1.0);
  });
}

/// Of two sets of intensities at the same points; `weights` is plane 1 of such a set.
Information information_between(const ExactImage& first, const ExactImage& second, const ExactImage& weights,
                                Bins bins) {
  constexpr std::array<double, 3> window{1.0 / 6, 4.0 / 6, 1.0 / 6};
  ExactImage joint({bins.columns, bins.rows, 1});
  std::vector<double> rows(bins.rows);
  std::vector<double> columns(bins.columns);
  Information found;
  for_each_voxel(first.size, [&](const Voxel& point) {
    const double weight = first.at(point, 1) * weights.at(point, 1);
    const int row = std::min(static_cast<int>(first.at(point) * bins.rows), bins.rows - 1);
    const double column = 1 + std::min(second.at(point), 0.9999) * (bins.columns - 3);
    found.points += weight;
    rows[row] += weight;
    for (const int bin : {static_cast<int>(column), static_cast<int>(column) + 1}) {
      for (int tap = 0; tap < 3; ++tap) {
        const double share = weight * (1 - std::abs(column - bin)) * window[tap];
        joint({bin - 1 + tap, row, 0}) += share;
        columns[bin - 1 + tap] += share;
      }
    }
  });
  for_each_voxel(joint.size, [&](const Voxel& cell) {
    const double count = joint.at(cell);
    if (count > 0)
      found.nats += count / found.points * std::log(count * found.points / rows[cell[1]] / columns[cell[0]]);
  });
  return found;
}

TEST_P(AnyKernel, Mass) {
  const ExactImage image = noise(1, 0.55, 1);
  const ExactImage mask = noise(1, 0.55, 1);
  const auto sum = [&](auto term) {
    double total = 0;
    for_each_voxel(size, [&](const Voxel& voxel) {
      total += std::max(2 * mask.at(voxel) - 1, 0.0) * term(voxel, image.at(voxel));
    });
    return total;
  };
  const Mass mass = measure_mass(device, {stored(image), stored(mask)});
  const double total = sum([](const Voxel&, double value) { return value; });
  const double voxels = sum([](const Voxel&, double) { return 1; });
  EXPECT_NEAR(mass.total, total, 1e-5 * total);
  const double variance = sum([&](const Voxel&, double value) { return std::pow(value - total / voxels, 2); }) / voxels;
  EXPECT_NEAR(mass.contrast * mass.contrast, variance, 1e-5);
  for (int axis = 0; axis < 3; ++axis) {
    const double center = sum([&](const Voxel& voxel, double value) { return value * voxel[axis]; }) / total;
    const double spread =
        sum([&](const Voxel& voxel, double value) { return value * std::pow(voxel[axis] - center, 2); });
    EXPECT_NEAR(mass.center[axis], center, 1e-4);
    EXPECT_NEAR(mass.deviation[axis], std::sqrt(spread / total), 1e-4);
  }
}

TEST_P(AnyKernel, DrawCloud) {
  const ExactImage image = noise(1, 0, 1);
  const ExactImage mask = noise(1, 0.65, 1);
  const Planes samples = poisoned_planes(device, samples_size(1500), 2);
  draw_samples(device, {stored(image), stored(mask)}, over(size, 0.2), samples);
  EXPECT_TRUE(agrees(samples, drawn(image, mask, over(size, 0.2), samples.size()), 5e-5));
}

TEST_P(AnyKernel, InformationOfSeveralPoses) {
  const ExactImage image = noise(1, 0, 1);
  const ExactImage mask = noise(1, 0.8, 1);
  const ExactImage samples = drawn(image, noise(1, 0.6, 1), over(size, 0.2), samples_size(5000));
  const std::vector<Affine> poses{over(size, 0.2), over(size, 0.23), over(size, -0.3)};
  for (const Bins bins : {Bins{7, 12}, Bins{64, 37}}) {
    const std::vector<Information> found =
        MutualInformation(device).measure(floats(samples), {stored(image), stored(mask)}, bins, poses, with_gradient);
    for (std::size_t i = 0; i < poses.size(); ++i) {
      const ExactImage there = drawn(image, mask, poses[i], samples.size);
      const Information expected = information_between(samples, there, there, bins);
      EXPECT_NEAR(found[i].nats, expected.nats, 2e-3);
      EXPECT_NEAR(found[i].points, expected.points, 1e-3 * expected.points);
    }
  }
}

TEST_P(AnyKernel, InformationGradient) {
  constexpr Bins bins{9, 12};
  const ExactImage image = noise(1, 0, 1);
  const ExactImage mask = noise(1, 0.8, 1);
  const ExactImage samples = drawn(image, mask, over(size, 0.2), samples_size(5000));
  const std::vector<Affine> poses{over(size, -0.3), over(size, 0.22)};
  const Affine found = MutualInformation(device)
                           .measure(floats(samples), {stored(image), stored(mask)}, bins, poses, with_gradient)[1]
                           .gradient;

  const ExactImage weights = drawn(image, mask, poses[1], samples.size);
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      const auto entry = [&](auto& map) -> decltype(auto) {
        return column < 3 ? map.linear[row][column] : map.offset[row];
      };
      const auto nats_after = [&](double change) {
        Affine pose = poses[1];
        entry(pose) += change;
        return information_between(samples, drawn(image, mask, pose, samples.size), weights, bins).nats;
      };
      const double expected = (nats_after(1e-6) - nats_after(-1e-6)) / 2e-6;
      EXPECT_NEAR(entry(found), expected, 3e-3 + 0.02 * std::abs(expected)) << row << ", " << column;
    }
  }
}

TEST(Information, IsTheSameInABatchOfAnyLength) {
  Device& device = shared_device(configuration("rows"));
  const ExactImage image = noise_image({9, 8, 7}, 1, 0, 1, 1);
  const MaskedImage target{to_device(device, image)};
  const Planes samples = device.allocate(samples_size(500), 2);
  draw_samples(device, target, over(image.size, 0), samples);
  std::vector<Affine> poses(1100);
  for (std::size_t i = 0; i < poses.size(); ++i) poses[i] = over(image.size, 1e-3 * static_cast<double>(i));
  MutualInformation meter(device);
  const std::vector<Information> all = meter.measure(samples, target, {8, 8}, poses, with_gradient);
  for (const int i : {0, 511, 512, 1099}) {
    const Information alone = meter.measure(samples, target, {8, 8}, {&poses[i], 1}, with_gradient)[0];
    EXPECT_GT(alone.nats, 0);
    EXPECT_EQ(all[i].nats, alone.nats);
    EXPECT_EQ(all[i].gradient, alone.gradient);
  }
}

}  // namespace
}  // namespace voxflow
