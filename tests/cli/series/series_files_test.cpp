#include <thread>

#include "cli/support/command_fixture.h"
#include "io/image/read.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class SeriesFolderTest : public CommandTest {
 protected:
  static Words two_frames(const Words& options = {}) {
    return Words{"series", "fixed.nii", "moving.nii", "-o", ".", "-q"} + with_motion(options);
  }

  void rescale(const std::string& name, const std::function<float(float, std::size_t)>& value_of) const {
    Volume volume = read_volume(folder / name, {}, {});
    for (std::size_t at = 0; at < volume.voxels().size(); ++at)
      volume.writable()[at] = value_of(volume.voxels()[at], at);
    save(name, volume);
  }

  /// As the first release left the folder.
  void forget_checksums() const { fs::remove(folder / ".written-by-voxflow.json"); }
};

TEST_F(SeriesFolderTest, RefusesToReplaceAUsersFile) {
  for (const char* name : {"frames.csv", "corrected.nii", "field_0001.nii"}) {
    save(name, "mine");
    EXPECT_TRUE(refuses(two_frames(), 3, {name, "would be replaced"}));
    EXPECT_TRUE(refuses(two_frames({"--dry-run"}), 3, {name}));
    fs::remove(folder / name);
  }
}

TEST_F(SeriesFolderTest, ReplacesItsOwnFilesAndSaysSo) {
  ASSERT_TRUE(succeeded(voxflow(two_frames())));
  for (const bool is_listed : {true, false}) {
    if (!is_listed) forget_checksums();
    const Outcome outcome = voxflow(two_frames());
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.err, HasSubstr("replaced 4 file(s) that an earlier series wrote"));
  }
  EXPECT_TRUE(refuses(two_frames({"--format", "nii.gz"}), 3, {"corrected.nii.gz", "beside ./corrected.nii,"}));
}

TEST_F(SeriesFolderTest, KeepsWhatWasEditedOrIsOlderThanTheSeries) {
  save("inverse_0001.nii", "mine");
  ASSERT_TRUE(succeeded(voxflow(two_frames())));
  save("field_0001.nii", contents_of(folder / "field_0000.nii"));
  for (const bool is_listed : {true, false}) {
    if (!is_listed) forget_checksums();
    EXPECT_TRUE(refuses(two_frames(), 3, {"field_0001.nii"}));
    EXPECT_TRUE(refuses(two_frames({"--no-fields", "--inverse"}), 3, {"inverse_0001.nii"}));
  }
}

class FirstReleaseSeries : public SeriesFolderTest {
 protected:
  FirstReleaseSeries() {
    Volume labels = read_volume(folder / "fixed.nii", {}, {});
    std::ranges::fill(labels.writable(), 1);
    save("mask.nii", labels);
    save("marks.csv", "l,p,s\n1,2,3\n");
  }

  /// As chmod -R does, which also takes away what the files' status times said.
  void run_and_share(const Words& options) const {
    ASSERT_TRUE(succeeded(voxflow(two_frames(options))));
    forget_checksums();
    for (const auto& entry : fs::directory_iterator(folder.path()))
      fs::permissions(entry, fs::perms::group_write, fs::perm_options::add);
  }

  void make_older(const std::string& name) const {
    fs::last_write_time(folder / name, fs::last_write_time(folder / name) - std::chrono::hours(1));
  }

  const Words everything{"--labels", "mask.nii", "--points", "marks.csv", "--inverse"};
};

TEST_F(FirstReleaseSeries, IsReplacedWhole) {
  run_and_share(everything);
  EXPECT_THAT(voxflow(two_frames(everything)).err, HasSubstr("replaced 10 file(s)"));
}

TEST_F(FirstReleaseSeries, OwnsNothingThatWasThereBefore) {
  for (const char* name : {"labels_0000.nii", "labels_0001.nii", "inverse_0001.nii"}) save(name, "mine");
  for (const char* name : {"points_0000.csv", "points_0001.csv"}) {
    save(name, "mine");
    make_older(name);
  }
  run_and_share({});
  EXPECT_TRUE(refuses(two_frames({"--labels", "mask.nii"}), 3, {"labels_0000.nii", "would be replaced"}));
  EXPECT_TRUE(refuses(two_frames({"--inverse"}), 3, {"inverse_0001.nii"}));
  EXPECT_TRUE(refuses(two_frames({"--points", "marks.csv"}), 3, {"points_0000.csv"}));
}

TEST_F(FirstReleaseSeries, OwnsNothingThatWasMovedIn) {
  run_and_share(everything);
  for (const char* name : {"points_0000.csv", "labels_0000.nii", "field_0000.nii", "corrected.nii"}) {
    save(name, contents_of(folder / "field_0001.nii"));
    make_older(name);
  }
  for (const char* name : {"corrected.nii", "field_0000.nii"}) {
    EXPECT_TRUE(refuses(two_frames(), 3, {name, "would be replaced"}));
    fs::remove(folder / name);
  }
  EXPECT_TRUE(refuses(two_frames({"--no-fields", "--labels", "mask.nii"}), 3, {"labels_0000.nii"}));
  EXPECT_TRUE(refuses(two_frames({"--no-fields", "--points", "marks.csv"}), 3, {"points_0000.csv"}));
}

TEST_F(SeriesFolderTest, GoesOnWhileAnInputGetsLinksAndPermissions) {
  const std::jthread pipeline([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      fs::create_hard_link(folder / "moving.nii", folder / "link");
      fs::permissions(folder / "fixed.nii", fs::perms::group_write, fs::perm_options::add);
      fs::remove(folder / "link");
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  });
  EXPECT_TRUE(succeeded(voxflow(two_frames())));
  EXPECT_TRUE(exists(folder / "field_0001.nii"));
}

TEST_F(SeriesFolderTest, WarnsOfValuesThatTheTypeClips) {
  for (const char* name : {"fixed.nii", "moving.nii"}) rescale(name, [](float value, auto) { return 1000 + value; });
  EXPECT_THAT(voxflow(two_frames({"--type", "uint8", "--fill", "0", "--warps", "0"})).err,
              HasSubstr("corrected.nii: 11520 value(s) do not fit uint8"));
  EXPECT_THAT(voxflow(two_frames({"--type", "int16"})).err, testing::Not(HasSubstr("do not fit")));
}

TEST_F(SeriesFolderTest, FillsThePaddingOfTheReferenceToo) {
  for (const char* name : {"fixed.nii", "moving.nii"}) {
    rescale(name, [](float value, std::size_t at) { return at % 20 < 2 ? -3024 : at % 20 < 6 ? -1000 : 100 * value; });
  }
  EXPECT_THAT(voxflow(two_frames({"--fill", "-1000"})).err, HasSubstr("576 voxels"));
  const Image corrected = read_image(folder / "corrected.nii", {}, {});
  for (const int frame : {0, 1}) EXPECT_NEAR(std::ranges::min(voxels_of(corrected, frame)), -1000, 0.01);
}

TEST_F(SeriesFolderTest, RequireExitsWith5AfterWriting) {
  EXPECT_TRUE(succeeded(voxflow(two_frames({"--require", "good"}))));
  rescale("moving.nii", [](float, std::size_t at) { return at * at % 101; });
  const Outcome outcome = voxflow(two_frames({"--require", "doubtful", "--inverse"}));
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("0 doubtful, 1 likely failed"));
  EXPECT_TRUE(exists(folder / "inverse_0001.nii"));
}

}  // namespace
}  // namespace voxflow
