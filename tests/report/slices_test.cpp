#include "report/slices.h"

#include <gmock/gmock.h>

#include <cmath>

#include "report/html_report.h"
#include "report/preview.h"
#include "report/shading.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;

Volume volume_from(const Grid& grid, const std::function<double(const Vec3&)>& value) {
  Volume volume(grid);
  const Affine to_world = grid.index_to_world();
  for (int z = 0; z < grid.size[2]; ++z) {
    for (int y = 0; y < grid.size[1]; ++y) {
      for (int x = 0; x < grid.size[0]; ++x)
        volume.writable()[dense_index(grid.size, {x, y, z})] = value(to_world(Vec3(x, y, z)));
    }
  }
  return volume;
}

/// Tells the three world coordinates apart.
double slope_at(const Vec3& point) { return point[0] + 10 * point[1] + 100 * point[2]; }

std::vector<SliceStack> stacks_of(const Volume& fixed, const Volume& moving, const Affine& map = {},
                                  const Affine& alignment = {}) {
  const Volume jacobian{fixed.grid, std::vector<float>(fixed.grid.voxels(), determinant(map.linear))};
  return cut_slices({fixed, moving, field_of(fixed.grid, map), jacobian, alignment});
}

TEST(Slices, StandAsRadiologistsViewThemWhateverTheFilesOrder) {
  const Volume volume =
      volume_from(centered_grid({3, 4, 5}, {5, 2, 1}, Mat3::from_columns({0, 0, -1}, {-1, 0, 0}, {0, 1, 0})), slope_at);
  const std::vector<SliceStack> stacks = stacks_of(volume, volume);
  ASSERT_EQ(stacks.size(), 3);
  EXPECT_THAT(stacks[0].letters, ElementsAre("R", "L", "A", "P"));
  EXPECT_THAT(stacks[1].letters, ElementsAre("R", "L", "S", "I"));
  EXPECT_THAT(stacks[2].letters, ElementsAre("A", "P", "S", "I"));
  EXPECT_EQ(stacks[0].slices[0].fixed.at(0, 0), slope_at({-3, -2, -5}));
  EXPECT_EQ(stacks[1].slices[0].fixed.at(3, 0), slope_at({3, -2, 5}));
  EXPECT_EQ(stacks[2].slices[0].fixed.at(4, 2), slope_at({-3, 2, -5}));
  EXPECT_EQ(stacks[1].width, 8);
  EXPECT_EQ(stacks[1].height, 15);
  EXPECT_EQ(stacks[0].slices[0].index, 2);
}

TEST(Slices, OfAnObliqueGridNameBothDirectionsAndFollowTheField) {
  const Volume fixed = volume_from(centered_grid({6, 5, 4}, {1, 1, 3}, Mat3::rotation({0, 0, 0.5})), slope_at);
  const Volume moving = volume_from(centered_grid({20, 20, 20}, {2, 2, 2}), slope_at);
  const Vec3 aligning{1, 2, 3};
  const Vec3 deforming{0, 0, 2};
  const SliceStack coronal = stacks_of(fixed, moving, {.offset = aligning + deforming}, {.offset = aligning})[1];
  EXPECT_THAT(coronal.letters, ElementsAre("RA", "LP", "S", "I"));
  const Slice& slice = coronal.slices[1];
  EXPECT_THAT(slice.before.pixels, testing::Pointwise(FloatNear(0.01), slice.fixed.pixels));
  EXPECT_NEAR(slice.after.at(2, 1) - slice.fixed.at(2, 1), slope_at(aligning + deforming), 0.01);
  EXPECT_THAT(slice.deformation.pixels, Each(FloatNear(2, 1e-4)));
  EXPECT_THAT(slice.downward.pixels, Each(FloatNear(-2, 1e-4)));
}

TEST(Slices, ShowMissingVoxelsWithoutSpreadingThem) {
  Volume fixed = volume_from(centered_grid({4, 1, 2}, {0.3, 0.7, 1.1}), slope_at);
  fixed.writable()[1] = NAN;
  fixed.writable()[4] = INFINITY;
  fixed.padding = fixed.voxels()[7];
  const std::vector<SliceStack> stacks =
      stacks_of(fixed, volume_from(centered_grid({2, 1, 2}, {0.3, 0.7, 1.1}), slope_at));
  ASSERT_EQ(stacks.size(), 1);
  EXPECT_EQ(stacks[0].name, "Coronal");
  const Shading shading(stacks);
  const auto data = testing::Gt(0);
  EXPECT_THAT(shading.shades(stacks[0], stacks[0].slices[0], Layer::Fixed).pixels,
              ElementsAre(0, data, data, 0, data, 0, data, data));
  EXPECT_THAT(shading.shades(stacks[0], stacks[0].slices[0], Layer::After).pixels,
              ElementsAre(0, data, data, 0, 0, data, data, 0));
}

TEST(Slices, AreBounded) {
  const Volume volume = volume_from(centered_grid({1000, 2, 40}), slope_at);
  const std::vector<SliceStack> stacks = stacks_of(volume, volume);
  EXPECT_EQ(stacks[0].slices.size(), 15);
  EXPECT_EQ(stacks[0].slices[0].fixed.width, 256);
  EXPECT_EQ(stacks[0].width, 1000);
}

TEST(Shading, IgnoresGainAndOffsetAndLabelsItsScales) {
  const Grid grid = centered_grid({12, 12, 12}, {2, 2, 2});
  const Volume fixed = Texture().sample(grid);
  Volume moving = Texture().sample(grid);
  for (float& voxel : moving.writable()) voxel = 512 * voxel - 1024;
  const std::vector<SliceStack> stacks = stacks_of(fixed, moving);
  const Shading shading(stacks);
  const auto shades = [&](Layer layer) {
    const Shades picture = shading.shades(stacks[0], stacks[0].slices[3], layer);
    return std::vector<float>(picture.pixels.begin(), picture.pixels.end());
  };
  EXPECT_THAT(shades(Layer::After), testing::Pointwise(FloatNear(1), shades(Layer::Fixed)));
  EXPECT_EQ(palette_of(Layer::Jacobian)[static_cast<int>(shades(Layer::Jacobian)[0])], (Rgb{246, 246, 246}));

  const Shading grown(stacks_of(fixed, moving, {1.2 * Mat3{}}));
  EXPECT_THAT(grown.jacobian_bar().labels, ElementsAre("0.5", "1", "2"));
  const Shading shifted(stacks_of(fixed, moving, {.offset = {2, 3, 0}}));
  EXPECT_THAT(shifted.deformation_bar().labels, ElementsAre("0", "2", "4 mm"));
}

TEST(Shading, MovesGridLinesWithTheWarpedPicture) {
  const Volume volume = Texture().sample(centered_grid({22, 22, 1}, {10, 10, 1}));
  const std::vector<SliceStack> stacks = stacks_of(volume, volume, {.offset = {2.25, 0, 0}});
  const Shading shading(stacks);
  ASSERT_EQ(shading.grid_step(), 10);
  // Pixels are 0.5 mm, and the line through the middle, at 220, comes to lie 2.25 mm to its left.
  const Shades lines = shading.shades(stacks[0], stacks[0].slices[0], Layer::GridLines);
  EXPECT_THAT(std::vector(&lines.at(213, 230), &lines.at(223, 230)), ElementsAre(0, 0, 4, 0, 0, 0, 0, 0, 0, 0));
}

TEST(Shading, OutlinesBothLabelMapsAndScalesTheExpectedError) {
  const Grid grid = centered_grid({8, 8, 1});
  const Volume volume = Texture().sample(grid);
  const auto right_of = [&](double edge) { return volume_from(grid, [=](const Vec3& at) { return at[0] > edge; }); };
  const Volume error = volume_from(grid, [](const Vec3& at) { return at[0] > 0 ? 0.3 : 0.15; });
  const std::vector<SliceStack> stacks = cut_slices({volume,
                                                     volume,
                                                     field_of(grid, Affine{.offset = {-2, 0, 0}}),
                                                     volume,
                                                     {},
                                                     error,
                                                     std::array<Image, 2>{right_of(1), right_of(-1)}});
  const Slice& slice = stacks[0].slices[0];
  EXPECT_THAT(contours(slice, Layer::ContoursBefore, 8, 1).pixels, ElementsAre(0, 0, 2, 0, 1, 0, 0, 0));
  EXPECT_THAT(contours(slice, Layer::ContoursAfter, 8, 1).pixels, ElementsAre(0, 0, 0, 0, 3, 0, 0, 0));
  EXPECT_THAT(Shading(stacks).confidence_bar().labels, ElementsAre("0", "0.2", "0.4 mm"));
  const Shades shades = Shading(stacks).shades(stacks[0], slice, Layer::Confidence);
  EXPECT_NEAR(shades.at(7, 0), 2 * shades.at(0, 0), 2);

  const auto has_orange = [](const std::vector<SliceStack>& shown) {
    return std::ranges::count(draw_preview({}, shown).pixels, palette_of(Layer::ContoursBefore)[1]) > 0;
  };
  EXPECT_TRUE(has_orange(stacks));
  EXPECT_FALSE(has_orange(stacks_of(volume, volume)));
}

TEST(Pictures, ThePreviewHasALineForEachReasonAndAnatomyUnderItsMaps) {
  const Volume volume = Texture().sample(centered_grid({16, 16, 1}));
  RunReport report;
  const Picture preview = draw_preview(report, stacks_of(volume, volume));
  // The Jacobian, at the lower right, is 1 everywhere.
  const auto red_at = [&](int x) { return preview.at(x, preview.height - 150)[0]; };
  EXPECT_GT(std::max({red_at(900), red_at(950), red_at(1050)}), std::min({red_at(900), red_at(950), red_at(1050)}) + 3);
  report.warnings = {"one"};
  EXPECT_GT(draw_preview(report, stacks_of(volume, volume)).height, preview.height);
}

TEST(Pictures, ComeOutOfOddShapesAndBlankVolumes) {
  for (const Size3& size : {Size3{1, 1, 1}, {900, 1, 1}, {1, 2, 900}, {2, 700, 2}}) {
    for (const float value : {0.0F, NAN}) {
      const Volume volume{centered_grid(size), std::vector(voxel_count(size), value)};
      const std::vector<SliceStack> stacks = stacks_of(volume, volume);
      RunReport report;
      report.summary.levels = {size};
      EXPECT_THAT(draw_preview(report, stacks).height, testing::AllOf(testing::Gt(200), testing::Lt(1000)));
      EXPECT_THAT(to_html(report, stacks, {}), testing::Not(testing::HasSubstr(">nan")));
    }
  }
}

}  // namespace
}  // namespace voxflow
