#include "cli/support/command_fixture.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class BatchFiles : public CommandTest {
 protected:
  BatchFiles() { save("study.csv", one_row); }

  static Words quick(const Words& options = {}, const std::string& output = "out") {
    return Words{"batch", "study.csv", "-o", output, "--warps", "2", "--iterations", "3"} + with_motion(options);
  }

  std::string text_of(const std::string& name) const { return contents_of(folder / name); }

  /// Keeps the file's size.
  void edit(const std::string& name) const {
    std::string bytes = text_of(name);
    bytes[bytes.size() - 2] ^= 1;
    save(name, bytes);
  }

  /// Leaves the folder as the first release wrote it: with records, but without lists of checksums.
  void make_first_release_folder(const Words& options = {}) const {
    ASSERT_TRUE(succeeded(voxflow(quick(options))));
    for (const char* place : {"out", "out/p"}) fs::remove(folder / place / ".written-by-voxflow.json");
  }

  /// Gives every file a new time.
  void copy_folder() const { fs::copy(folder / "out", folder / "copy", fs::copy_options::recursive); }

  void expect_row_refused(const std::string& name, const Words& options = {}) const {
    const std::string before = text_of(name);
    for (const Words& mode : {Words{"--dry-run"}, Words{}, Words{}}) {
      const Outcome outcome = voxflow(quick(options + mode));
      EXPECT_EQ(outcome.status, 3) << outcome;
      EXPECT_THAT(outcome.err, HasSubstr(name + ": would be replaced"));
    }
    EXPECT_EQ(text_of(name), before);
  }

  const std::string one_row = "name,fixed,moving\np,fixed.nii,moving.nii\n";
};

TEST_F(BatchFiles, AStudysOwnResultsAndPageAreRefusedBeforeAnyWork) {
  for (const char* name : {"results.csv", "index.html"}) {
    save(name, "patient,survival_days\np,412\n");
    EXPECT_TRUE(refuses(quick({}, "."), 3, {name, "would be replaced"}));
    EXPECT_TRUE(refuses(quick({"--dry-run"}, "."), 3, {name}));
    fs::remove(folder / name);
  }
  EXPECT_TRUE(succeeded(voxflow(quick({}, "."))));
}

TEST_F(BatchFiles, EditedResultsAreKept) {
  ASSERT_TRUE(succeeded(voxflow(quick())));
  const std::string edited = text_of("out/results.csv") + "checked by me\n";
  save("out/results.csv", edited);
  EXPECT_TRUE(refuses(quick(), 3, {"results.csv", "has changed"}));
  EXPECT_EQ(text_of("out/results.csv"), edited);
}

TEST_F(BatchFiles, AUsersFilesInARowsFolderAreKept) {
  fs::create_directories(folder / "out/p");
  for (const char* name : {"error.json", ".voxflow-notes.part"}) save(std::string("out/p/") + name, "mine");
  for (const std::string name : {"out/p/field.nii", "out/p/run.json", "out/p/report.html", "out/p/done.json"}) {
    save(name, "mine");
    expect_row_refused(name, {"--report"});
    fs::remove(folder / name);
  }
  save("out/p/warped.nii", "mine");
  ASSERT_TRUE(succeeded(voxflow(quick())));
  for (const char* name : {"error.json", ".voxflow-notes.part", "warped.nii"})
    EXPECT_EQ(text_of(std::string("out/p/") + name), "mine") << name;
}

TEST_F(BatchFiles, AnEditedOutputIsNeitherReplacedNorRemoved) {
  ASSERT_TRUE(succeeded(voxflow(quick({"--warped"}))));
  edit("out/p/warped.nii");
  const std::string edited = text_of("out/p/warped.nii");
  expect_row_refused("out/p/warped.nii", {"--warped"});
  EXPECT_THAT(voxflow(quick({"--lambda", "9"})).err, HasSubstr("out/p/warped.nii belongs to the earlier field"));
  EXPECT_EQ(text_of("out/p/warped.nii"), edited);
}

TEST_F(BatchFiles, OtherOutputsStayWhileTheFieldIsTheSame) {
  ASSERT_TRUE(succeeded(voxflow(quick({"--warped"}))));
  const std::string warped = text_of("out/p/warped.nii");
  EXPECT_THAT(voxflow(quick()).err, HasSubstr("0 registered, 1 done before"));
  EXPECT_THAT(voxflow(quick({"--jacobian"})).err, HasSubstr("1 registered"));
  EXPECT_THAT(voxflow(quick({"--jacobian", "--warped"})).err, HasSubstr("1 done before"));
  EXPECT_EQ(text_of("out/p/warped.nii"), warped);
}

TEST_F(BatchFiles, ANewFieldSaysWhatItReplacesAndRemovesButKeepsAnInput) {
  ASSERT_TRUE(succeeded(voxflow(quick({"--warped", "--jacobian"}))));
  const std::string warped = text_of("out/p/warped.nii");
  fs::create_symlink("out/p/warped.nii", folder / "link.nii");
  save("study.csv", one_row + "second,fixed.nii,link.nii\n");
  const Outcome outcome = voxflow(quick({"--lambda", "9", "-q"}));
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("replaced the earlier field.nii, run.json"),
                                 HasSubstr("removed out/p/jacobian.nii"), HasSubstr("is an input")));
  EXPECT_FALSE(fs::exists(folder / "out/p/jacobian.nii"));
  EXPECT_EQ(text_of("out/p/warped.nii"), warped);
}

TEST_F(BatchFiles, ACompressedFieldGetsNoTwin) {
  fs::create_directories(folder / "out/p");
  save("out/p/field.nii.gz", "mine");
  EXPECT_THAT(voxflow(quick()).err, HasSubstr("out/p/field.nii: would lie beside out/p/field.nii.gz"));
  EXPECT_FALSE(fs::exists(folder / "out/p/field.nii"));
}

TEST_F(BatchFiles, ACopiedFolderIsStillOurs) {
  ASSERT_TRUE(succeeded(voxflow(quick())));
  copy_folder();
  EXPECT_TRUE(succeeded(voxflow(quick({"--lambda", "9"}, "copy"))));
}

TEST_F(BatchFiles, AFolderOfTheFirstReleaseResumesAndIsRedone) {
  save("study.csv", "name,fixed,moving,site,status\np,fixed.nii,moving.nii,\"=A&B, <1>\",x\n");
  make_first_release_folder({"--warped"});
  copy_folder();
  EXPECT_THAT(voxflow(quick({"--warped"})).err, HasSubstr("0 registered, 1 done before"));
  for (const char* output : {"out", "copy"}) EXPECT_TRUE(succeeded(voxflow(quick({"--lambda", "9"}, output))));
  EXPECT_FALSE(fs::exists(folder / "out/p/warped.nii"));
  EXPECT_FALSE(fs::exists(folder / "out/p/earlier"));
  EXPECT_EQ(text_of("copy/p/field.nii"), text_of("out/p/field.nii"));
}

TEST_F(BatchFiles, AnEditInACopyOfTheFirstReleaseIsNeverLost) {
  make_first_release_folder({"--warped", "--jacobian"});
  copy_folder();
  for (const char* name : {"copy/p/warped.nii", "copy/p/jacobian.nii"}) edit(name);
  const std::string warped = text_of("copy/p/warped.nii");
  const std::string jacobian = text_of("copy/p/jacobian.nii");
  const Outcome outcome = voxflow(quick({"--jacobian"}, "copy"));
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("to copy/p/earlier"), HasSubstr("warped.nii belongs to")));
  EXPECT_EQ(text_of("copy/p/warped.nii"), warped);
  EXPECT_EQ(text_of("copy/p/earlier/jacobian.nii"), jacobian);
  EXPECT_EQ(text_of("copy/p/jacobian.nii"), text_of("out/p/jacobian.nii"));
  EXPECT_FALSE(fs::exists(folder / "copy/p/earlier/field.nii"));
}

TEST_F(BatchFiles, WhatRegisterWroteInARowsFolderStaysRefused) {
  fs::create_directories(folder / "out/p");
  ASSERT_TRUE(
      succeeded(voxflow({"register", "moving.nii", "fixed.nii", "-o", "out/p/field.nii", "--json", "out/p/run.json"})));
  expect_row_refused("out/p/field.nii");
  EXPECT_TRUE(fs::remove(folder / "out/p/error.json"));
  expect_row_refused("out/p/field.nii");
}

TEST_F(BatchFiles, AFolderOfTheFirstReleaseResumesWhateverItsRowsAreCalled) {
  save("study.csv", one_row + "# 2,fixed.nii,moving.nii\n't Hart,fixed.nii,moving.nii\n-3a,fixed.nii,moving.nii\n");
  make_first_release_folder();
  std::string table = text_of("out/results.csv");
  // That release put no quotes around a name with a #.
  save("out/results.csv", table.replace(table.find("\"# 2\""), 5, "# 2"));
  // Now only the page tells of those rows.
  save("study.csv", one_row);
  EXPECT_THAT(voxflow(quick()).err, HasSubstr("0 registered, 1 done before"));
}

TEST_F(BatchFiles, ATableOfTheFirstReleaseIsKnownWithoutItsPage) {
  save("study.csv", one_row + "q,fixed.nii,lost.nii\nr,fixed.nii,\n");
  EXPECT_EQ(voxflow(quick()).status, 3);
  for (const char* name : {"out/.written-by-voxflow.json", "out/index.html"}) fs::remove(folder / name);
  const std::string table = text_of("out/results.csv");
  save("out/results.csv", std::string(table).insert(table.size() - 1, "seen"));
  EXPECT_TRUE(refuses(quick(), 3, {"results.csv"}));
  save("out/results.csv", table);
  EXPECT_THAT(voxflow(quick()).err, HasSubstr("0 registered, 1 done before"));
}

TEST_F(BatchFiles, AKilledRowOfTheFirstReleaseIsRedone) {
  make_first_release_folder({"--warped"});
  fs::remove(folder / "out/p/done.json");
  edit("out/p/warped.nii");
  const std::string edited = text_of("out/p/warped.nii");
  EXPECT_THAT(voxflow(quick({"--warped"})).err, HasSubstr("1 registered, 0 done before, 0 with errors"));
  EXPECT_EQ(text_of("out/p/earlier/warped.nii"), edited);
}

TEST_F(BatchFiles, EditsInAFolderOfTheFirstReleaseAreKept) {
  make_first_release_folder();
  const std::string table = text_of("out/results.csv");
  const std::size_t header_end = table.find('\n');
  for (const std::string& edited :
       {table + "q,done,good\n", table + "# seen\n", std::string(table).insert(header_end, ",notes"),
        std::string(table).insert(table.size() - 1, "looks wrong"),
        std::string(table).insert(table.find('.', header_end), "7")}) {
    save("out/results.csv", edited);
    EXPECT_TRUE(refuses(quick(), 3, {"results.csv"})) << edited;
  }
  save("out/results.csv", table);
  edit("out/p/field.nii");
  expect_row_refused("out/p/field.nii");
}

TEST_F(BatchFiles, RequireCountsRowsThatWereDoneBefore) {
  EXPECT_TRUE(succeeded(voxflow({"batch", "study.csv", "-o", "fine", "--require", "good"})));
  Volume noise = Texture().sample(centered_grid({20, 18, 16}));
  for (std::size_t at = 0; at < noise.voxels().size(); ++at) noise.writable()[at] = at * at % 101;
  save("noise.nii", noise);
  save("study.csv", "name,fixed,moving\np,fixed.nii,noise.nii\n");
  EXPECT_TRUE(succeeded(voxflow(quick())));
  const Outcome outcome = voxflow(quick({"-q", "--require", "doubtful"}));
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("1 likely failed"), Not(HasSubstr("1 registered"))));
}

}  // namespace
}  // namespace voxflow
