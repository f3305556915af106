#include <fmt/core.h>

#include <numbers>
#include <random>

#include "cli/series/series_fixture.h"
#include "io/image/read.h"
#include "io/points/point_list.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::ElementsAre;

class JointSeries : public SeriesTest {
 protected:
  void save_shifts(double noise = 0) {
    save_frames("in.nii", {.grid = grid, .frames = static_cast<int>(shifts.size())}, [&](int frame) {
      Volume volume = Texture().sample(grid, Affine{.offset = -1 * shifts[frame]});
      std::normal_distribution<double> normal;
      for (float& voxel : volume.writable())
        voxel = static_cast<float>(gain_of(frame) * (voxel + noise * normal(random)));
      return volume;
    });
  }

  /// The shifts have a mean of zero.
  void take_cycle(int frames) {
    shifts.resize(frames);
    for (int frame = 0; frame < frames; ++frame)
      shifts[frame] = std::cos(2 * std::numbers::pi * frame / frames) * Vec3(1, 0, -0.5);
  }

  Outcome follow(const Words& options) const { return voxflow(Words{"series", "in.nii", "-o", "out"} + options); }
  Field field(int frame) const { return load_field(fmt::format("out/field_{:04}.nii", frame)); }

  /// Over all frames, for a reference that has that shift.
  double mean_error(const Vec3& reference) const {
    double sum = 0;
    for (int frame = 0; frame < std::ssize(shifts); ++frame)
      sum += field_error(field(frame), Affine{.offset = shifts[frame] - reference}, 5).mean;
    return sum / static_cast<double>(shifts.size());
  }

  Grid grid = centered_grid({24, 22, 20});
  std::vector<Vec3> shifts{{0, 0, 0}, {1, 0, -1}, {2, 0, -2}, {1, 0, -1}};
  std::function<double(int)> gain_of = [](int) { return 1; };
  std::mt19937 random{1};
};

TEST_F(JointSeries, FindsTheMidPositionThoughTheFramesFade) {
  gain_of = [](int frame) { return 1.6 - 0.4 * frame; };
  save_shifts();
  for (const Words& options : {Words{}, with_motion({"--frame-to-frame"})}) {
    ASSERT_TRUE(succeeded(follow(Words{"--reference", "mean", "--require", "good"} + options)));
    EXPECT_LT(mean_error(shifts[1]), 0.05);
    const std::array fields{field(0), field(1), field(2), field(3)};
    const Volume mean = read_volume(folder / "out/mean.nii", {}, {});
    const Volume middle = Texture().sample(grid, Affine{.offset = -1 * shifts[1]});
    constexpr int row = (10 * 22 + 11) * 24;
    for (int at = row + 5; at < row + 19; ++at) {
      EXPECT_LT(norm(fields[0].at(at) + fields[1].at(at) + fields[2].at(at) + fields[3].at(at)), 0.01);
      EXPECT_NEAR(mean.voxels()[at], middle.voxels()[at], 0.02);
    }
  }
}

TEST_F(JointSeries, TheMeanTakesNoFillFromFramesThatMissAVoxel) {
  shifts = {{0, 0, 0}, {0, 0, 2}, {0, 0, -2}};
  save_shifts();
  ASSERT_TRUE(succeeded(follow({"--affine-only"})));
  EXPECT_THAT(voxels_of(read_volume(folder / "out/mean.nii", {}, {})),
              testing::Pointwise(testing::FloatNear(0.02), voxels_of(Texture().sample(grid))));
}

TEST_F(JointSeries, RefusesAMeanThatItsGridWouldCutOff) {
  Volume volume = Texture().sample(grid);
  save("a.nii", volume);
  volume.grid.origin[0] += 30;
  save("b.nii", volume);
  EXPECT_TRUE(refuses({"series", "a.nii", "b.nii", "-o", "out", "--reference", "mean"}, 3, {"a.nii", "template"}));
}

TEST_F(JointSeries, AShortCleanCycleKeepsItsMotion) {
  shifts = {{0, 0, 0}, {1.7, 0, 0}, {2.4, 0, 0}, {0.7, 0, 0}, {0.6, 0, 0}};
  save_shifts();
  ASSERT_TRUE(succeeded(follow(with_motion({"--cyclic"}))));
  EXPECT_LT(mean_error({}), 0.1);
}

TEST_F(JointSeries, TheMeanAndSmoothnessEachLowerTheErrorInNoise) {
  take_cycle(10);
  save_shifts(0.15);
  const auto error_with = [&](const Words& options, const Vec3& reference) {
    EXPECT_TRUE(succeeded(follow(with_motion(options))));
    return mean_error(reference);
  };
  const double alone = error_with({}, shifts[0]);
  EXPECT_LT(error_with({"--reference", "mean"}, {}), 0.85 * alone);
  EXPECT_LT(error_with({"--cyclic"}, shifts[0]), 0.7 * alone);
  EXPECT_EQ(field_error(field(0), Affine{}).greatest, 0);
}

TEST_F(JointSeries, KeepsThePeaksOfACleanCycleWhateverTheJobs) {
  take_cycle(10);
  save_shifts();
  const Words options = with_motion({"--reference", "mean", "--cyclic", "--smooth-time", "1"});
  ASSERT_TRUE(succeeded(follow(options)));
  // A Gaussian blur would lose 0.2 voxel.
  EXPECT_LT(field_error(field(0), Affine{.offset = shifts[0]}, 5).mean, 0.05);
  ASSERT_TRUE(succeeded(voxflow(Words{"series", "in.nii", "-o", "three", "--jobs", "3"} + options)));
  for (const std::string name : {"field_0007.nii", "corrected.nii", "mean.nii", "frames.csv"})
    EXPECT_TRUE(contents_of(folder / "out" / name) == contents_of(folder / "three" / name)) << name;
}

TEST_F(JointSeries, DoubtsAJumpThatTheSmoothingFlattens) {
  shifts = {{}, {}, {1.5, 0, 0}, {}, {}};
  save_shifts();
  for (const Words& options : {Words{}, Words{"--reference", "mean", "--frame-to-frame"}}) {
    ASSERT_TRUE(succeeded(follow(with_motion({"--smooth-time", "2"}) + options)));
    EXPECT_THAT(column("message")[2], testing::HasSubstr("before the smoothing"));
  }
}

TEST_F(JointSeries, BridgesABlankFrame) {
  gain_of = [](int frame) { return frame == 1 ? 0 : 1; };
  save_shifts();
  ASSERT_TRUE(succeeded(follow(with_motion({"--reference", "mean"}))));
  EXPECT_THAT(column("verdict"), ElementsAre("good", "failed", "good", "good"));
  EXPECT_LT(mean_error(shifts[1]), 0.05);
}

TEST_F(JointSeries, CarriesLabelsAndPointsFromTheFrameThatTheyWereDrawnOn) {
  const auto cube_in = [&](int frame) {
    const auto steps = static_cast<int>(shifts[frame][0]);
    Volume cube(grid);
    for (int i = 0; i < 64; ++i)
      cube.writable()[((9 - steps + i / 16) * 22 + 9 + i / 4 % 4) * 24 + 9 + steps + i % 4] = 7;
    return cube;
  };
  save_shifts();
  save("cube.nii", cube_in(2));
  save("tip.csv", "x,y,z\n2,1,-2\n");
  const Words drawings = with_motion({"--labels", "cube.nii", "--points", "tip.csv", "--coordinates", "lps"});
  for (const Words& options : {Words{"--reference", "mean"}, Words{"--reference", "1"}, Words{"--affine-only"}}) {
    ASSERT_TRUE(succeeded(follow(drawings + options + Words{"--drawn-on", "2"})));
    const Image labels = read_image(folder / "out/labels.nii", {}, {});
    for (int frame = 0; frame < 4; ++frame) {
      EXPECT_EQ(voxels_of(labels, frame), voxels_of(cube_in(frame))) << frame;
      const PointList tip =
          read_point_list(folder / fmt::format("out/points_{:04}.csv", frame), {Coordinates::Lps}, {});
      EXPECT_LT(norm(tip.points.at(0) - shifts[frame] - Vec3(0, 1, 0)), frame == 2 ? 1e-3 : 0.1) << frame;
    }
  }
  const Words series = Words{"series", "in.nii", "-o", "new"} + drawings;
  EXPECT_TRUE(refuses(series + Words{"--reference", "mean"}, 2, {"--drawn-on"}));
  EXPECT_TRUE(refuses(series + Words{"--drawn-on", "mean"}, 2, {"--reference mean"}));
  EXPECT_TRUE(refuses(series + Words{"--drawn-on", "4"}, 2, {"--drawn-on", "0 to 3"}));
  EXPECT_TRUE(refuses(series + Words{"--smooth-time", "much"}, 2, {"--smooth-time"}));
}

TEST_F(JointSeries, ReportsEachFrameAndLabelAndKeepsNamesAsText) {
  save_shifts();
  std::filesystem::rename(folder / "in.nii", folder / "<b>{in}.nii");
  Volume labels(grid);
  for (int i = 0; i < 8; ++i) labels.writable()[((9 + i / 4) * 22 + 9 + i / 2 % 2) * 24 + 9 + i % 2] = 7;
  save("labels.nii", labels);
  ASSERT_TRUE(succeeded(voxflow(
      {"series", "<b>{in}.nii", "-o", "out", "--affine-only", "--labels", "labels.nii", "--report", "out/page.html"})));
  const std::string page = contents_of(folder / "out/page.html");
  for (const char* part : {"All 4 frames look good", "Framewise displacement", "Label 7, ml: 0.008 to 0.008",
                           R"(data-frame="3")", R"(class="lines")", "&#60;b&#62;{in}.nii"})
    EXPECT_TRUE(page.find(part) != std::string::npos) << part;
  EXPECT_EQ(page.find("<b>{in}"), std::string::npos);
}

}  // namespace
}  // namespace voxflow
