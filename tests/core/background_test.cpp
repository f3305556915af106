#include "core/image/background.h"

#include <gtest/gtest.h>

#include <random>

namespace voxflow {
namespace {

/// A cube of `inside` voxels, give or take `noise`, within one layer of `outside`.
Volume cube_in(float outside, float inside, float noise) {
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  Volume volume{{.size = {12, 12, 12}}, std::vector<float>(1728, outside)};
  for (int at = 0; at < 1000; ++at)
    volume.writable()[157 + at % 10 + at / 10 % 10 * 12 + at / 100 * 144] = inside + noise * normal(random);
  return volume;
}

TEST(Background, OfCtIsAir) {
  EXPECT_EQ(background_of(cube_in(-1000, 40, 100)), -1000);
  EXPECT_EQ(background_of(cube_in(-1024, 40, 100)), -1024);
  EXPECT_EQ(background_of(cube_in(40, -850, 100)), -1000);
  Volume padded = cube_in(-3024, 40, 10);
  padded.padding = -3024;
  EXPECT_EQ(background_of(padded), -1000);
  EXPECT_EQ(padded_voxels(padded), 728);
}

TEST(Background, OfSignedMapsAndDosesIsZero) {
  for (const float spread : {2, 300, 500, 1000, 3000}) EXPECT_EQ(background_of(cube_in(0, 0, spread)), 0) << spread;
  EXPECT_EQ(background_of(cube_in(5, 60, 3)), 0);
  EXPECT_EQ(background_of(cube_in(-3, -3, 0)), 0);
}

TEST(Background, CountsEveryPartOfALargeVolume) {
  Volume ct(Grid{.size = {128, 128, 150}});
  std::ranges::fill(ct.writable(), 40);
  std::fill_n(ct.writable().rbegin(), 50'000, -1024);
  EXPECT_EQ(background_of(ct), -1024);
  std::fill_n(ct.writable().begin(), 60'000, -1000);
  EXPECT_EQ(background_of(ct), -1000);
}

TEST(Background, OfAWindowedOrStandardisedImageIsItsFloor) {
  EXPECT_EQ(background_of(cube_in(-125, 40, 20)), -125);
  EXPECT_EQ(background_of(cube_in(-0.75, 1, 0.2)), -0.75);
  Volume noisy = cube_in(-0.75, 1, 0.2);
  for (std::size_t at = 0; at < noisy.voxels().size(); ++at)
    noisy.writable()[at] += 0.001F * static_cast<float>(at % 101);
  EXPECT_NEAR(background_of(noisy), -0.7, 0.01);
}

}  // namespace
}  // namespace voxflow
