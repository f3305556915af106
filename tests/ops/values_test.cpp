// Transfers, arithmetic on single voxels, and statistics: formulas that are short enough to stand in their tests.
#include <cmath>
#include <limits>
#include <numeric>

#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/basic/transfer.h"
#include "ops/image/histogram.h"
#include "ops/image/intensity.h"
#include "ops/kernel_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using reference::tabulate;

/// NaN and both infinities in turn at every `period`th value, but not at the first.
ExactImage with_missing(ExactImage image, std::size_t period) {
  for (std::size_t i = 1; i < image.values.size(); i += period) {
    image.values[i] = std::array{NAN, INFINITY, -INFINITY}[i / period % 3];
  }
  return image;
}

std::vector<double> sorted_finite_values(const ExactImage& image, int component = 0) {
  std::vector<double> values;
  for_each_voxel(image.size, [&](const Voxel& voxel) {
    if (std::isfinite(image.at(voxel, component))) values.push_back(static_cast<float>(image.at(voxel, component)));
  });
  std::sort(values.begin(), values.end());
  return values;
}

void expect_exact_quantiles(Device& device, const ExactImage& image) {
  const std::vector<double> sorted = sorted_finite_values(image);
  const auto at = [&](double fraction) {
    return sorted[std::lround(fraction * static_cast<double>(sorted.size() - 1))];
  };
  const Planes planes = to_device(device, image);
  for (const auto& [low, high] : {std::pair{0.001, 0.999}, {0.0, 1.0}, {0.48, 0.51}, {0.3, 0.3}}) {
    const Quantiles found = quantiles(device, planes, low, high);
    EXPECT_EQ(found.low, at(low)) << "at " << low;
    EXPECT_EQ(found.high, at(high)) << "at " << high;
    EXPECT_EQ(found.finite_voxels, sorted.size());
  }
}

/// The values of all finite voxels that are nearest to `voxel` by city-block distance.
std::vector<double> nearest_values(const ExactImage& image, const Voxel& voxel, const Vec3& spacing) {
  double least = INFINITY;
  std::vector<double> values;
  std::size_t index = 0;
  for_each_voxel(image.size, [&](const Voxel& other) {
    const double value = image.values[index++];
    if (!std::isfinite(value)) return;
    double distance = 0;
    for (int axis = 0; axis < 3; ++axis) distance += spacing[axis] * std::abs(other[axis] - voxel[axis]);
    if (distance < least - 1e-4) values.clear();
    least = std::min(least, distance);
    if (distance < least + 1e-4) values.push_back(value);
  });
  return values;
}

TEST(Transfer, MovesABoxThatNeedsSeveralStagings) {
  Device& device = shared_device(configuration("rows"));
  const Size3 size{610, 705, 13};
  std::vector<float> numbered(voxel_count(size));
  std::iota(numbered.begin(), numbered.end(), 1.0F);
  const Box outer{{3, 2, 1}, {600, 700, 11}};
  const Box inner{{5, 9, 2}, {590, 650, 9}};
  const Buffer dense = device.allocate(outer.voxels() * sizeof(float));
  write_box(device, {pixels_of(numbered), size, outer}, dense);

  std::vector<float> found(numbered.size());
  read_box(device, dense, outer.size, 0, relative_to(outer, inner), {pixels_of(found), size, inner});
  std::vector<float> expected(numbered.size());
  for (int z = 2; z < 11; ++z) {
    for (int y = 9; y < 659; ++y) {
      const int row = (z * size[1] + y) * size[0] + 5;
      std::iota(&expected[row], &expected[row + 590], static_cast<float>(row + 1));
    }
  }
  EXPECT_TRUE(found == expected);
}

TEST_P(FloatKernel, PackAndUnpackReorderAxes) {
  const auto [width, height, depth] = size;
  ExactImage canonical_order = noise(2, -1, 1);
  // Stored as −z, x, −y.
  const Grid grid{{depth, width, height}, {3, 1, 2}, {5, 6, 7}, Mat3::from_columns({0, 0, -1}, {1, 0, 0}, {0, -1, 0})};
  const ExactImage file_order = tabulate(grid.size, 2, [&](const Voxel& voxel, int component) {
    return canonical_order.at({voxel[1], size[1] - 1 - voxel[2], size[2] - 1 - voxel[0]}, component);
  });
  const std::vector<float> expected(file_order.values.begin(), file_order.values.end());

  const Buffer dense = float_output(2).buffer;
  pack(device, floats(canonical_order), grid, dense);
  const auto found = read_dense(device, dense, grid, 2);
  EXPECT_EQ(voxels_of(found), std::vector(expected.begin(), expected.begin() + grid.voxels()));
  EXPECT_EQ(voxels_of(found, 0, 1), std::vector(expected.begin() + grid.voxels(), expected.end()));

  const float padding = expected.front();
  const Planes target = float_output(2);
  unpack(device, dense, grid, target, 1, padding);
  EXPECT_TRUE(agrees(target,
                     tabulate(size, 2,
                              [&](const Voxel& voxel, int component) {
                                return component == 0 || canonical_order.at(voxel) == padding
                                           ? NAN
                                           : canonical_order.at(voxel);
                              }),
                     0));
}

TEST_P(FloatKernel, DownloadUndoesUpload) {
  Field field(Grid{size, spacing, {}, Mat3::rotation({2, -1, 0.5})});
  for (int axis = 0; axis < 3; ++axis) std::ranges::copy(noise(1, -9, 9).values, field.writable(axis).begin());
  EXPECT_EQ(components_of(Field(download(device, upload(device, field), field.grid))), components_of(field));
}

TEST_P(FloatKernel, Copy) {
  const ExactImage image = noise(1, -1, 1);
  const Planes target = float_output(1);
  device.launch({"copy"}, size, {target.layout, floats(image), target});
  EXPECT_TRUE(agrees(target, image, 0));
}

TEST_P(AnyKernel, Combine) {
  const ExactImage first = noise(3, -2, 2);
  const ExactImage second = noise(3, -2, 2);
  const ExactImage expected = mix(0.7, first, -1.3, second);
  const Planes from_floats = stored_output(3);
  combine(device, 0.7, floats(first), -1.3, floats(second), from_floats);
  EXPECT_TRUE(agrees(from_floats, expected));
  const Planes in_place = stored(first);
  combine(device, 0.7, in_place, -1.3, stored(second), in_place);
  EXPECT_TRUE(agrees(in_place, expected));
}

TEST_P(FloatKernel, MapField) {
  const ExactImage field = noise(3, -2, 2);
  const Mat3 of_vector = Mat3::rotation({0.3, 0.8, -0.5}) * Mat3::diagonal(spacing);
  const Affine of_index{0.1 * Mat3::rotation({-1, 0.2, 0.6}), {1, -2, 3}};
  const ExactImage expected = tabulate(size, 3, [&](const Voxel& voxel, int component) {
    return (of_vector * field.vector(voxel) + of_index(to_point(voxel)))[component];
  });
  const Planes source = floats(field);
  for (const Planes& target : {float_output(3), source}) {
    map_field(device, source, of_vector, of_index, target);
    EXPECT_TRUE(agrees(target, expected));
  }
}

TEST_P(AnyKernel, Normalise) {
  const ExactImage image = noise(1, -1500, 3000);
  const Planes target = stored_output(1);
  normalise(device, floats(image), -1000, 2200, target);
  EXPECT_TRUE(agrees(target, tabulate(size, 1, [&](const Voxel& voxel, int) {
                       return std::clamp((image.at(voxel) + 1000) / 3200, 0.0, 1.0);
                     })));
  normalise(device, floats(image), 40, 40, target);
  EXPECT_TRUE(agrees(target, ExactImage(size), 0));
}

TEST_P(AnyKernel, Gaps) {
  const ExactImage image = noise(1, -1100, -600);
  ExactImage distances = noise(1, -1, 3);
  for (double& distance : distances.values) distance = std::max(std::round(distance), 0.0);
  for (const std::optional<float> air : {std::optional<float>(), {-1010.0F}}) {
    const Planes values = floats(image);
    const Planes mask = stored_output(1);
    const Planes deep = stored_output(1);
    mark_gaps(device, values, floats(distances), 1.5, air, mask, deep);
    const auto is_air = [&](const Voxel& voxel) { return air && distances.at(voxel) > 0 && image.at(voxel) < -900; };
    const auto depth = [&](const Voxel& voxel) { return is_air(voxel) ? 0 : distances.at(voxel); };
    EXPECT_TRUE(agrees(
        values, tabulate(size, 1, [&](const Voxel& voxel, int) { return is_air(voxel) ? -1010 : image.at(voxel); })));
    EXPECT_TRUE(
        agrees(mask, tabulate(size, 1, [&](const Voxel& voxel, int) { return depth(voxel) > 0 ? 0.5 : 1; }), 0));
    EXPECT_TRUE(agrees(deep, tabulate(size, 1, [&](const Voxel& voxel, int) { return depth(voxel) >= 2; }), 0));
  }
}

TEST_P(AnyKernel, Confine) {
  const ExactImage before = noise(1, -1, 1);
  ExactImage distances = noise(1, -2, 4);
  for (double& distance : distances.values) distance = std::max(std::round(distance), 0.0);
  const Planes mask = stored(before);
  confine(device, floats(distances), 2, mask);
  EXPECT_TRUE(
      agrees(mask, tabulate(size, 1, [&](const Voxel& voxel, int) {
               return std::min(before.at(voxel), distances.at(voxel) > 2 ? 0.5 : distances.at(voxel) > 0 ? 0.75 : 1);
             })));
}

TEST_P(FloatKernel, FillTakesTheNearestValue) {
  // So few are left that most lines, and some slices, have none.
  ExactImage image = with_missing(noise(1, -1, 1), 1);
  const ExactImage chance = noise(1, 0, 1);
  for (std::size_t i = 0; i < image.values.size(); ++i) {
    if (chance.values[i] < 0.02) image.values[i] = static_cast<double>(i);
  }
  const Planes values = floats(image);
  fill_missing(device, values, spacing, float_output(1));
  const ExactImage filled = from_device(device, values);
  int wrong = 0;
  for_each_voxel(size, [&](const Voxel& voxel) {
    const std::vector<double> nearest = nearest_values(image, voxel, spacing);
    wrong += std::count(nearest.begin(), nearest.end(), filled.at(voxel)) == 0;
  });
  EXPECT_EQ(wrong, 0);
}

TEST_P(AnyKernel, Reduce) {
  ExactImage image = noise(2, -1, 3);
  for (std::size_t i = 2; i < image.values.size(); i += 11) image.values[i] = 0;
  if (voxel_count(size) > 1) image = with_missing(image, 7);
  for (const int component : {0, 1}) {
    const std::vector<double> sorted = sorted_finite_values(image, component);
    const Statistics found = reduce(device, stored(image), component);
    EXPECT_NEAR(found.sum, std::accumulate(sorted.begin(), sorted.end(), 0.0), 1e-6 * double(voxel_count(size)));
    EXPECT_EQ(found.least, sorted.front());
    EXPECT_EQ(found.greatest, sorted.back());
    EXPECT_EQ(found.not_positive, std::upper_bound(sorted.begin(), sorted.end(), 0) - sorted.begin());
    EXPECT_EQ(found.not_finite, voxel_count(size) - sorted.size());
  }
}

TEST_P(FloatKernel, QuantilesAreExact) {
  // The factor fills the low bits, which noise leaves empty.
  ExactImage image = noise(1, -1000, 3000);
  for (double& value : image.values) value *= 1.2345678;
  expect_exact_quantiles(device, image);
  expect_exact_quantiles(device, with_missing(image, 3));
  image.values.front() = std::numeric_limits<float>::max();
  image.values.back() = std::numeric_limits<float>::lowest();
  expect_exact_quantiles(device, image);
}

TEST_P(FloatKernel, QuantilesTellNeighbouringFloatsApart) {
  for (const double sign : {1, -1}) {
    ExactImage image = noise(1, 0, 600);
    for (double& value : image.values) value = sign * (1 + std::floor(value) * std::numeric_limits<float>::epsilon());
    expect_exact_quantiles(device, image);
  }
}

TEST_P(FloatKernel, QuantilesOfMostlyEqualValuesAreExact) {
  ExactImage image = noise(1, 0, 1);
  for (double& value : image.values) value = value < 0.9 ? -1024 : std::floor(30 * value) - 28;
  expect_exact_quantiles(device, image);
}

TEST_P(FloatKernel, QuantilesOfNothingAreZero) {
  const Quantiles found = quantiles(device, float_output(1), 0.1, 0.9);
  EXPECT_EQ(found.finite_voxels, 0);
  EXPECT_EQ(found.low, 0);
  EXPECT_EQ(found.high, 0);
}

// Few work-groups share a tall volume, so each walks several tiles, and one bin counts past 16 bits.
TEST(Statistics, CoverATallVolume) {
  ExactImage image = noise_image({3, 4, 12001}, 1, 0, 1, 1);
  for (double& value : image.values) value = value < 0.98 ? -2 : std::floor(1000 * value);
  const std::vector<double> sorted = sorted_finite_values(image);
  for (const Configuration& configuration : configurations()) {
    if (configuration.format == Format::Half || configuration.stencils_only) continue;
    SCOPED_TRACE(configuration.name);
    Device& device = shared_device(configuration);
    expect_exact_quantiles(device, image);
    EXPECT_EQ(reduce(device, to_device(device, image)).sum, std::accumulate(sorted.begin(), sorted.end(), 0.0));
  }
}

}  // namespace
}  // namespace voxflow
