#include "cli/support/command_fixture.h"
#include "io/read.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class SeriesFolderTest : public CommandTest {
 protected:
  static Words two_frames(const Words& options = {}) {
    return Words{"series", "fixed.nii", "moving.nii", "-o", ".", "-q"} + options;
  }

  void rescale(const std::string& name, const std::function<float(float, std::size_t)>& value_of) const {
    Volume volume = read_volume(folder / name, {}, {});
    for (std::size_t at = 0; at < volume.voxels.size(); ++at) volume.voxels[at] = value_of(volume.voxels[at], at);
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
  for (const int frame : {0, 1}) EXPECT_NEAR(std::ranges::min(volume_of(corrected, frame).voxels), -1000, 0.01);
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
