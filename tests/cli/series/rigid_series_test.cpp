#include <fmt/core.h>

#include <random>

#include "cli/series/series_fixture.h"
#include "io/image/read.h"
#include "io/transform/transform_file.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class RigidSeries : public SeriesTest {
 protected:
  /// With so few voxels, more would hide a bias.
  static constexpr double slight_noise = 0.005;

  struct Motion {
    Vec3 shift{};
    Vec3 turns{};
  };

  /// As docs/series.md defines the parameters.
  Affine map_of(const Motion& motion) const {
    const auto& [x, y, z] = motion.turns.values;
    const Mat3 turn = Mat3::rotation({0, 0, z}) * Mat3::rotation({0, y, 0}) * Mat3::rotation({x, 0, 0});
    return {turn, grid.center() + motion.shift - turn * grid.center()};
  }

  Volume frame_after(const Motion& motion, double noise = slight_noise) {
    Volume volume = Texture(10).sample(grid, inverse(map_of(motion)));
    std::normal_distribution<float> normal(0, static_cast<float>(noise));
    for (float& voxel : volume.writable()) voxel += normal(random);
    return volume;
  }

  void save_motions(const std::function<void(int, std::span<float>)>& alter = {}, double noise = slight_noise) {
    save_frames("in.nii", {.grid = grid, .frames = static_cast<int>(motions.size())}, [&](int frame) {
      Volume volume = frame_after(motions[frame], noise);
      if (alter) alter(frame, volume.writable());
      return volume;
    });
  }

  Outcome correct(const Words& options = {}) const {
    return voxflow(Words{"series", "in.nii", "-o", "out", "--affine-only"} + options);
  }

  Affine found(int frame) const { return read_transform(folder / fmt::format("out/affine_{:04}.tfm", frame)); }

  /// The mean over the grid, in voxels.
  double miss(const Affine& map, const Affine& truth) const { return field_error(field_of(grid, map), truth).mean; }
  double miss(int frame) const { return miss(found(frame), map_of(motions[frame])); }

  static Grid oblique_grid() {
    Grid grid = centered_grid({30, 26, 20}, {2, 2, 2.5}, Mat3::rotation({0.2, 0.1, 2.9}));
    grid.origin = grid.origin + Vec3(40, -30, 20);
    return grid;
  }

  Grid grid = oblique_grid();
  std::vector<Motion> motions{{},
                              {{1.5, -2, 0.7}, {0.05, -0.03, 0.04}},
                              {{-3, 0.4, 2}, {-0.02, 0.05, -0.05}},
                              {{-2, 1, 1}, {0, 0.02, 0}},
                              {{0.3, 3, -1}, {0.04, 0.04, 0.01}}};
  std::mt19937 random{1};
};

TEST_F(RigidSeries, GivesParametersMatricesAndTheMean) {
  save_motions();
  ASSERT_TRUE(succeeded(correct({"--require", "good"})));
  const Words jumps = column("framewise_displacement");
  EXPECT_EQ(jumps[0], "");
  for (int frame = 0; frame < 5; ++frame) {
    double jump = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const Words shifts = column(fmt::format("trans_{}", "xyz"[axis]));
      const Words turns = column(fmt::format("rot_{}", "xyz"[axis]));
      EXPECT_NEAR(std::stod(shifts[frame]), motions[frame].shift[axis], 0.03);
      EXPECT_NEAR(std::stod(turns[frame]), motions[frame].turns[axis], 0.001);
      if (frame == 0) continue;
      jump += std::abs(std::stod(shifts[frame]) - std::stod(shifts[frame - 1])) +
              50 * std::abs(std::stod(turns[frame]) - std::stod(turns[frame - 1]));
    }
    EXPECT_NEAR(frame > 0 ? std::stod(jumps[frame]) : 0, jump, 1e-3);
    EXPECT_LT(miss(frame), 0.02);
  }
  EXPECT_FALSE(exists(folder / "out/field_0001.nii"));
  const Image corrected = read_image(folder / "out/corrected.nii", {}, {});
  const Volume mean = read_volume(folder / "out/mean.nii", {}, {});
  const Volume clean = frame_after({}, 0);
  constexpr int row = (10 * 26 + 13) * 30;
  for (int at = row + 6; at < row + 24; ++at) {
    double sum = 0;
    for (int frame = 0; frame < 5; ++frame) sum += Volume(corrected, frame).voxels()[at];
    EXPECT_NEAR(mean.voxels()[at], sum / 5, 1e-5);
    EXPECT_NEAR(mean.voxels()[at], clean.voxels()[at], 0.05);
  }
}

TEST_F(RigidSeries, CorrectsAFrameAsApplyDoes) {
  save_motions();
  save("frame.nii", Volume(read_image(folder / "in.nii", {}, {}), 2));
  for (const Words& options : {Words{"--fill", "-7.1", "--type", "float64"}, Words{"--type", "int16"}}) {
    ASSERT_TRUE(succeeded(voxflow(Words{"series", "in.nii", "-o", options.back(), "--affine-only"} + options)));
    const std::string matrix = options.back() + "/affine_0002.tfm";
    ASSERT_TRUE(succeeded(
        voxflow(Words{"apply", matrix, "frame.nii", "--reference", "frame.nii", "-o", "applied.nii"} + options)));
    EXPECT_THAT(voxels_of(read_image(folder / options.back() / "corrected.nii", {}, {}), 2),
                testing::Pointwise(testing::FloatNear(1e-5), voxels_of(read_image(folder / "applied.nii", {}, {}))));
  }
  EXPECT_TRUE(
      refuses({"series", "in.nii", "-o", "out", "--affine-only", "--type", "uint8", "--fill", "-1"}, 2, {"fill"}));
}

TEST_F(RigidSeries, WritesFieldsOnRequestAndTheSameBitsWithSeveralJobs) {
  motions.insert(motions.end(), {motions[2], motions[1], motions[4]});
  save_motions();
  ASSERT_TRUE(succeeded(voxflow({"series", "in.nii", "-o", "three", "--affine-only", "--jobs", "3"})));
  ASSERT_TRUE(succeeded(correct({"--fields", "--inverse"})));
  EXPECT_LT(field_error(load_field("out/field_0002.nii"), found(2)).greatest, 1e-4);
  EXPECT_LT(field_error(load_field("out/inverse_0002.nii"), inverse(found(2))).greatest, 1e-4);
  for (const std::string name : {"affine_0006.tfm", "corrected.nii", "mean.nii", "frames.csv"})
    EXPECT_TRUE(contents_of(folder / "out" / name) == contents_of(folder / "three" / name)) << name;
}

TEST_F(RigidSeries, IgnoresBrightnessSpotsAndMissingVoxels) {
  save_motions([](int frame, std::span<float> voxels) {
    for (std::size_t at = 0; at < voxels.size(); ++at) {
      if (frame == 1) voxels[at] = 3 * voxels[at] + 5;
      if (frame == 2) voxels[at] *= 1 + static_cast<float>(at % 30) / 60;
      if (frame == 3 && at % 30 < 6 && at / 30 % 26 < 6) voxels[at] = 3;
      if (frame == 4 && at < voxels.size() / 4) voxels[at] = NAN;
    }
  });
  ASSERT_TRUE(succeeded(correct()));
  for (int frame = 1; frame < 5; ++frame) EXPECT_LT(miss(frame), 0.04) << frame;
}

TEST_F(RigidSeries, FollowsATurnThatOneFitLoses) {
  motions.resize(9);
  for (int frame = 0; frame < 9; ++frame) motions[frame] = {{0.5 * frame, 0, 0}, {0, 0, 0.15 * frame}};
  save_motions();
  ASSERT_TRUE(succeeded(correct({"--require", "good"})));
  EXPECT_LT(miss(8), 0.03);
}

TEST_F(RigidSeries, BridgesASpoiltFrameAndLeavesItOutOfTheMean) {
  motions[2] = {{-0.25, -0.5, 0.85}, {0.025, -0.005, 0.02}};
  save_motions([](int frame, std::span<float> voxels) {
    for (std::size_t at = 0; frame == 2 && at < voxels.size(); ++at) voxels[at] = static_cast<float>(at * at % 101);
  });
  const Outcome outcome = correct({"--require", "doubtful"});
  EXPECT_EQ(outcome.status, 5);
  EXPECT_THAT(outcome.err, HasSubstr("frame 2 likely failed"));
  EXPECT_THAT(column("verdict"), ElementsAre("good", "good", "failed", "good", "good"));
  for (int frame = 1; frame < 5; ++frame) EXPECT_LT(miss(frame), 0.03) << frame;
  EXPECT_LT(std::ranges::max(read_volume(folder / "out/mean.nii", {}, {}).voxels()), 2);

  // It would have been the seed of the mean.
  ASSERT_TRUE(succeeded(correct({"--reference", "mean"})));
  EXPECT_THAT(column("verdict"), ElementsAre("good", "good", "failed", "good", "good"));
  EXPECT_LT(miss(found(4) * inverse(found(0)), map_of(motions[4])), 0.03);
  const Words shifts = column("trans_x");
  EXPECT_NEAR(std::stod(shifts[0]) + std::stod(shifts[1]) + std::stod(shifts[3]) + std::stod(shifts[4]), 0, 1e-3);
}

TEST_F(RigidSeries, FollowsWhatTheMaskShows) {
  Volume mask(grid);
  const Volume still = frame_after({});
  for (std::size_t at = 0; at < grid.voxels(); ++at) mask.writable()[at] = at % 30 < 9 ? 1 : 0;
  save("mask.nii", mask);
  motions.resize(2);
  save_motions([&](int, std::span<float> voxels) {
    for (std::size_t at = 0; at < voxels.size(); ++at) voxels[at] = at % 30 < 13 ? voxels[at] : still.voxels()[at];
  });
  ASSERT_TRUE(succeeded(correct({"--mask", "mask.nii"})));
  EXPECT_LT(miss(1), 0.1);
}

TEST_F(RigidSeries, StaysInThePlaneOfASlice) {
  grid = centered_grid({48, 40, 1}, {2, 2, 5});
  motions = {{}, {{3, -2, 0}, {0, 0, 0.1}}};
  save_motions();
  ASSERT_TRUE(succeeded(correct({"--require", "good"})));
  EXPECT_LT(miss(1), 0.04);
  for (const char* name : {"trans_z", "rot_x", "rot_y"}) EXPECT_THAT(column(name), Each("0"));
}

TEST_F(RigidSeries, AlignsAnotherContrastByMutualInformation) {
  motions.resize(2);
  save_motions([](int frame, std::span<float> voxels) {
    for (float& voxel : voxels) voxel = frame == 1 ? 1 - voxel : voxel;
  });
  ASSERT_TRUE(succeeded(correct()));
  EXPECT_THAT(column("verdict"), ElementsAre("good", "doubtful"));
  EXPECT_LT(miss(1), 0.1);
  ASSERT_TRUE(succeeded(correct({"--preset", "multimodal", "--require", "good"})));
  EXPECT_LT(miss(1), 0.1);
}

TEST_F(RigidSeries, SmoothsADriftInTime) {
  motions.resize(16);
  for (int frame = 0; frame < 16; ++frame) motions[frame] = {{0.1 * frame, 0, 0}, {0, 0.002 * frame, 0}};
  save_motions({}, 0.15);
  const auto mean_miss = [&](const Words& options) {
    EXPECT_TRUE(succeeded(correct(options)));
    double sum = 0;
    for (int frame = 0; frame < 16; ++frame) sum += miss(frame);
    return sum / 16;
  };
  EXPECT_LT(mean_miss({"--smooth-time", "auto"}), 0.7 * mean_miss({}));
}

TEST_F(RigidSeries, DoubtsFramesThatSmoothingHarms) {
  motions.assign(8, {});
  motions[4].shift = {4, 0, 0};
  save_motions();
  ASSERT_TRUE(succeeded(correct({"--smooth-time", "2"})));
  EXPECT_EQ(column("verdict")[4], "doubtful");
  EXPECT_THAT(column("message")[4], HasSubstr("before the smoothing"));
}

TEST_F(RigidSeries, RefusesWhatCannotWork) {
  save_motions(
      [](int frame, std::span<float> voxels) { std::ranges::fill(voxels.first(frame == 0 ? voxels.size() : 0), 1); });
  const auto series = [](const Words& words) {
    return Words{"series", "in.nii", "-o", "out", "--affine-only"} + words;
  };
  EXPECT_TRUE(refuses(series({}), 3, {"in.nii, frame 0", "shows nothing", "--reference"}));
  EXPECT_TRUE(refuses(series({"--frame-to-frame"}), 2, {"--frame-to-frame"}));
  EXPECT_TRUE(refuses(series({"--fields", "--no-fields"}), 2, {"--fields"}));
  EXPECT_TRUE(refuses(series({"--report", "in.nii"}), 3, {"in.nii", ".html"}));
  save("mean.nii", "mine");
  EXPECT_TRUE(refuses({"series", "in.nii", "-o", ".", "--affine-only"}, 3, {"mean.nii", "would be replaced"}));
}

}  // namespace
}  // namespace voxflow
