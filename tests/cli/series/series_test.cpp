#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <random>

#include "cli/series/series_fixture.h"
#include "io/image/read.h"
#include "io/image/write.h"
#include "io/points/point_list.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Series : public SeriesTest {
 protected:
  /// Tissue at x in frame 0 lies at x + frame · step later.
  Volume drifted(double frames) const { return Texture().sample(grid, Affine{.offset = -frames * step}); }

  void save_drift(const std::string& name, int frames) const {
    save_frames(name, {.grid = grid, .frames = frames, .time_step = 0.25}, [&](int frame) { return drifted(frame); });
  }

  /// In voxels.
  double error_of_frame(int frame, double steps, const std::string& format = "nii") const {
    return field_error(load_field(fmt::format("out/field_{:04}.{}", frame, format)), Affine{.offset = steps * step}, 6)
        .mean;
  }

  Grid grid = centered_grid({24, 22, 20}, {1, 1, 1}, Mat3::diagonal({-1, -1, 1}));
  Vec3 step{1, 0, -1};
};

TEST_F(Series, CorrectsA4DFileAroundAReferenceInTheMiddle) {
  save_frames("in.nii.gz", {.grid = grid, .type = PixelType::int16, .frames = 5, .time_step = 0.25}, [&](int frame) {
    Volume volume = drifted(frame);
    for (float& voxel : volume.writable()) voxel *= 1000;
    return volume;
  });
  for (const auto& [format, options] : {std::pair{"nii.gz", Words{}}, {"nrrd", {"--frame-to-frame"}}}) {
    ASSERT_TRUE(succeeded(
        voxflow(Words{"series", "in.nii.gz", "-o", "out", "--reference", "2", "--format", format} + options)));
    const Image corrected = read_image(folder / (std::string("out/corrected.") + format), {}, {});
    ASSERT_EQ(corrected.frames, 5);
    EXPECT_EQ(corrected.type, PixelType::int16);
    EXPECT_EQ(corrected.time_step, 0.25);
    const std::vector<float> reference = voxels_of(read_image(folder / "in.nii.gz", {}, {}), 2);
    EXPECT_EQ(voxels_of(corrected, 2), reference);
    EXPECT_EQ(error_of_frame(2, 0, format), 0);
    for (int frame = 0; frame < 5; ++frame) {
      EXPECT_LT(error_of_frame(frame, frame - 2, format), 0.1) << frame;
      const std::vector<float> voxels = voxels_of(corrected, frame);
      constexpr int row = (10 * 22 + 11) * 24;
      for (int at = row + 6; at < row + 18; ++at) EXPECT_NEAR(voxels[at], reference[at], 20) << frame;
    }
    EXPECT_THAT(column("time_s"), ElementsAre("0", "0.25", "0.5", "0.75", "1"));
    EXPECT_THAT(column("verdict"), testing::Each("good"));
    EXPECT_NEAR(std::stod(column("mean_displacement_mm")[0]), 2 * norm(step), 0.2);
  }
}

TEST_F(Series, FollowsADriftThatSeparatePairsLose) {
  grid = centered_grid({40, 20, 20});
  step = {0.75, 0, 0};
  save_drift("in.mha", 8);
  const Words options = with_motion({"--max-levels", "1", "--warps", "6"});
  ASSERT_TRUE(succeeded(voxflow(Words{"series", "in.mha", "-o", "out", "--independent"} + options)));
  EXPECT_GT(error_of_frame(7, 7), 1);
  ASSERT_TRUE(succeeded(voxflow(Words{"series", "in.mha", "-o", "out"} + options)));
  EXPECT_LT(error_of_frame(7, 7), 0.1);
}

TEST_F(Series, GivesTheSameFilesWithSeveralFramesAtOnce) {
  save_drift("in.mha", 9);
  Volume labels(grid);
  std::ranges::fill(labels.writable().first(grid.voxels() / 2), 3);
  save("labels.nii", labels);
  for (const Words& tracking : {Words{}, Words{"--independent"}, Words{"--frame-to-frame"}}) {
    for (const char* jobs : {"1", "3"}) {
      const Words series{"series", "in.mha", "-o", jobs, "--jobs", jobs, "--reference", "4", "--labels", "labels.nii"};
      ASSERT_TRUE(succeeded(voxflow(series + tracking + with_motion({"--warps", "2"}))));
    }
    for (const std::string name :
         {"field_0000.nii", "field_0003.nii", "field_0008.nii", "corrected.nii", "labels.nii", "frames.csv"})
      EXPECT_TRUE(contents_of(folder / "1" / name) == contents_of(folder / "3" / name)) << name;
  }
}

TEST_F(Series, PublishesNothingIfOneOfSeveralFramesAtOnceIsUnusable) {
  save_frames("in.mha", {.grid = grid, .frames = 9}, [&](int frame) {
    Volume volume = drifted(frame / 8.0);
    if (frame == 6) std::ranges::fill(volume.writable(), NAN);
    return volume;
  });
  for (const Words& tracking : {Words{}, Words{"--independent"}})
    EXPECT_TRUE(
        refuses(Words{"series", "in.mha", "-o", "out", "--jobs", "3"} + tracking + with_motion({}), 3, {"frame 6"}));
}

TEST_F(Series, KeepsFollowingAfterTheFramesTurnNoisy) {
  grid = centered_grid({40, 20, 20});
  step = {0.75, 0, 0};
  std::mt19937 random(1);
  save_frames("in.mha", {.grid = grid, .frames = 10}, [&](int frame) {
    Volume volume = drifted(frame);
    for (float& voxel : volume.writable()) voxel += frame < 2 ? 0 : static_cast<float>(1.3 * std::ldexp(random(), -32));
    return volume;
  });
  // The noise is three times the texture. The usual lambda fits it, and strays over a voxel even from the true field.
  ASSERT_TRUE(
      succeeded(voxflow(Words{"series", "in.mha", "-o", "out"} +
                        with_motion({"--max-levels", "1", "--warps", "6", "--iterations", "8", "--lambda", "0.3"}))));
  const Words similarity = column("similarity_after");
  // Six warps move at most 2.3 voxels, so a start that stayed at frame 1 would end over 3.7 voxels short.
  for (int frame = 2; frame < 10; ++frame) {
    ASSERT_LT(std::stod(similarity[frame]), std::stod(similarity[1]) / 2) << frame;
    EXPECT_LT(error_of_frame(frame, frame), 1) << frame;
  }
}

TEST_F(Series, HoldsStillOverBlankFrames) {
  save_frames("in.nii", {.grid = grid, .frames = 5},
              [&](int frame) { return frame == 2 || frame == 3 ? Volume(grid) : drifted(std::min(frame, 1)); });
  ASSERT_TRUE(succeeded(voxflow({"series", "in.nii", "-o", "out", "--frame-to-frame"})));
  for (int frame = 1; frame < 5; ++frame) EXPECT_LT(error_of_frame(frame, 1), 0.1) << frame;
}

TEST_F(Series, MarksASpoiltFrameAndRecovers) {
  save_frames("in.nii", {.grid = grid, .frames = 4}, [&](int frame) {
    Volume volume = drifted(frame / 2.0);
    for (std::size_t at = 0; frame == 2 && at < volume.voxels().size(); ++at) volume.writable()[at] = at * at % 101;
    return volume;
  });
  const Outcome outcome = voxflow({"series", "in.nii", "-o", "out", "-q"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, HasSubstr("frame 2 likely failed"));
  EXPECT_THAT(column("verdict"), ElementsAre("good", "good", "failed", "good"));
  EXPECT_THAT(column("message"), ElementsAre("", "", HasSubstr("The volumes"), ""));
  EXPECT_LT(error_of_frame(3, 1.5), 0.1);
}

TEST_F(Series, CarriesLabelsAndPointsWithTheTissue) {
  // Index x runs against world x, so a step takes (i, j, k) to (i − 1, j, k − 1).
  const auto cube_after = [&](int steps) {
    Volume cube(grid);
    for (int i = 0; i < 64; ++i)
      cube.writable()[((9 - steps + i / 16) * 22 + 9 + i / 4 % 4) * 24 + 10 - steps + i % 4] = 7;
    return cube;
  };
  save("cube.nii", cube_after(0));
  save("marks.csv", "name,x,y,z\ntip,12,11,10\n");
  save_drift("in.nii", 3);
  const Words options{"-o", "out", "--labels", "cube.nii", "--points", "marks.csv", "--coordinates", "voxel"};
  ASSERT_TRUE(succeeded(voxflow(Words{"series", "in.nii", "--no-fields"} + options)));
  EXPECT_FALSE(exists(folder / "out/field_0001.nii"));
  const Image labels = read_image(folder / "out/labels.nii", {}, {});
  for (int frame = 0; frame < 3; ++frame) EXPECT_EQ(voxels_of(labels, frame), voxels_of(cube_after(frame))) << frame;
  EXPECT_THAT(column("label_7_ml"), testing::Each("0.064"));
  const auto tip_in = [&](const std::string& name, const Grid& frame) {
    return read_point_list(folder / name, {Coordinates::Index, frame}, {}).points.at(0);
  };
  const Vec3 tip = grid.index_to_world()({12, 11, 10});
  EXPECT_LT(norm(tip_in("out/points_0002.csv", grid) - tip - 2 * step), 0.1);
  EXPECT_THAT(contents_of(folder / "out/points_0002.csv"), HasSubstr("tip,"));

  // A listed frame keeps a grid of its own.
  save("=first.nii", drifted(0));
  grid = centered_grid({22, 26, 24});
  save("second.mha", drifted(1));
  ASSERT_TRUE(succeeded(voxflow(Words{"series", "=first.nii", "second.mha", "--inverse"} + options)));
  EXPECT_EQ(read_grid(folder / "out/labels_0001.nii", {}, {}), grid);
  EXPECT_LT(field_error(load_field("out/inverse_0001.nii"), Affine{.offset = -1 * step}, 7).mean, 0.1);
  EXPECT_LT(norm(tip_in("out/points_0001.csv", grid) - tip - step), 0.1);
  EXPECT_THAT(column("source"), ElementsAre("'=first.nii", "second.mha"));
  EXPECT_THAT(column("time_s"), testing::Each(""));
}

TEST_F(Series, GivesTheBitsOfRegisterWhenIndependent) {
  ASSERT_TRUE(succeeded(voxflow(registration())));
  save("t10.nii", drifted(1));
  save("t2.nii", contents_of(folder / "moving.nii"));
  const Outcome outcome =
      voxflow(Words{"series", "fixed.nii", "t10.nii", "t2.nii", "-o", "out", "--independent"} + with_motion());
  EXPECT_THAT(outcome.err, HasSubstr("t10.nii comes before t2.nii"));
  EXPECT_EQ(contents_of(folder / "out/field_0002.nii"), contents_of(folder / "field.nii"));
}

TEST_F(Series, WarnsOfEveryFileThatAnEarlierRunLeft) {
  const Words pair{"series", "fixed.nii", "moving.nii", "-o", "out/", "-q", "--preset", "motion"};
  EXPECT_EQ(voxflow(pair + Words{"moving.nii", "--inverse"}).err, "");
  EXPECT_THAT(voxflow(pair).err, HasSubstr("4 file(s) of an earlier series, such as out/field_0002.nii"));
  EXPECT_THAT(voxflow(pair + Words{"--format", "mha"}).err, HasSubstr("7 file(s)"));
  EXPECT_TRUE(exists(folder / "out/field_0002.nii"));
}

TEST_F(Series, GoesInBlocksAndWritesCoarserFields) {
  grid = centered_grid({24, 22, 220});
  save_drift("in.nii", 3);
  const Words limited{"series",          "in.nii", "-o",        "out",      "--max-memory", "9M",
                      "--field-spacing", "3",      "--inverse", "--preset", "motion"};
  EXPECT_THAT(voxflow(limited + Words{"--dry-run", "--independent"}).out, HasSubstr("in blocks: yes"));
  EXPECT_FALSE(exists(folder / "out"));
  for (const Words& options : {Words{}, Words{"--frame-to-frame"}}) {
    ASSERT_TRUE(succeeded(voxflow(limited + options)));
    for (const auto& [name, steps] : {std::pair{"out/field_0002.nii", 2}, {"out/inverse_0002.nii", -2}}) {
      EXPECT_EQ(load_field(name).grid.size, (Size3{9, 8, 74}));
      EXPECT_LT(field_error(load_field(name), Affine{.offset = steps * step}, 2).mean, 0.1);
    }
    EXPECT_EQ(read_image(folder / "out/corrected.nii", {}, {}).grid.size, grid.size);
  }
}

TEST_F(Series, NeedsNoMoreMemoryForMoreFrames) {
  grid = centered_grid({64, 64, 32});
  Volume frame = drifted(0);
  // AddressSanitizer would hold back what has been freed.
  const char* given = std::getenv("ASAN_OPTIONS");
  const std::string no_quarantine = std::string("ASAN_OPTIONS=quarantine_size_mb=0:") + (given != nullptr ? given : "");
  const auto peak_kib = [&](const std::string& format, int frames) {
    for (const std::string& earlier : {format, std::string("in.nii")}) std::filesystem::remove_all(folder / earlier);
    save_frames("in." + format, {.grid = grid, .type = PixelType::float64, .frames = frames},
                [&](int) { return frame; });
    const Outcome outcome = voxflow({"series", "in." + format, "-o", format, "--format", format, "--reference", "2",
                                     "--preset", "motion", "--warps", "0", "--no-fields", "-q"},
                                    {"MALLOC_MMAP_THRESHOLD_=65536", no_quarantine, "time", "--format=%M"});
    EXPECT_TRUE(succeeded(outcome));
    return std::stoi(outcome.err);
  };
  // Compiling the kernels takes more than anything else.
  peak_kib("nii", 4);
  // A frame has 1 MiB, and half of that as floats.
  for (const char* format : {"nii", "nii.gz"})
    EXPECT_LT(peak_kib(format, 56) - peak_kib(format, 8), 12 * 1024) << format;
}

TEST_F(Series, RefusesBadInputAndLeavesNothing) {
  save_drift("in.nii.gz", 3);
  std::string bytes = contents_of(folder / "in.nii.gz");
  save("cut.nii.gz", bytes.substr(0, bytes.size() - 9));
  bytes[bytes.size() - 6] ^= 1;
  save("checksum.nii.gz", bytes);
  save_frames("blank.nii", {.grid = grid, .frames = 3}, [&](int frame) {
    return frame < 2 ? drifted(frame) : Volume{grid, std::vector<float>(grid.voxels(), NAN)};
  });
  const auto series = [](const Words& words) { return Words{"series", "-o", "new/out/"} + words; };
  EXPECT_TRUE(refuses(series({"fixed.nii"}), 3, {"fixed.nii", "one volume"}));
  EXPECT_TRUE(refuses(series({"fixed.nii", "absent.nii"}), 3, {"absent.nii"}));
  EXPECT_TRUE(refuses(series({"fixed.nii", "in.nii.gz"}), 3, {"in.nii.gz", "3 frames"}));
  EXPECT_TRUE(refuses(series({"in.nii.gz", "--reference", "3"}), 2, {"0 to 2"}));
  EXPECT_TRUE(refuses(series({"in.nii.gz", "--labels", "fixed.nii"}), 3, {"fixed.nii"}));
  for (const char* name : {"cut.nii.gz", "checksum.nii.gz"}) EXPECT_TRUE(refuses(series({name}), 3, {name, "damaged"}));
  EXPECT_TRUE(refuses(series({"in.nii.gz", "--max-host-memory", "1M"}), 3, {"in.nii.gz", "host memory"}));
  EXPECT_TRUE(refuses(series({"in.nii.gz", "--dry-run", "--report", "absent/a.html"}), 3, {"absent/a.html"}));
  EXPECT_TRUE(refuses(series({"blank.nii"}), 3, {"blank.nii, frame 2"}));
  EXPECT_TRUE(refuses({"series", "in.nii.gz", "-o", "fixed.nii"}, 3, {"fixed.nii"}));
  save_drift("corrected.nii", 2);
  EXPECT_TRUE(refuses({"series", "corrected.nii", "-o", "."}, 3, {"would overwrite the input"}));
}

}  // namespace
}  // namespace voxflow
