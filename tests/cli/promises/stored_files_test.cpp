// What users stored with release 0.1.0 still works.
#include <sys/stat.h>

#include <iomanip>

#include "cli/promises/release_fixture.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class OldFiles : public ReleaseTest {
 protected:
  Json register_pair(const Words& options) const {
    const Words pair{"register", "inputs/fixed.mha", "inputs/moving.mha", "-o", "field.nii", "--json", "run.json"};
    EXPECT_TRUE(succeeded(voxflow(pair + options)));
    return json_in(folder / "run.json");
  }

  /// The mean distance in millimetres from where the release took the fixed points.
  double distance_from_release(const std::string& transform, const std::string& points) const {
    const Outcome outcome = voxflow({"evaluate", transform, "--fixed-points", "inputs/fixed.csv", "--moving-points",
                                     points, "--coordinates", "lps", "--format", "json"});
    EXPECT_TRUE(succeeded(outcome));
    return Json::parse(outcome.out).at("after").at("landmark_error_mm");
  }

  /// Far above the rounding of the files, and far below the motion of 1.1 mm.
  static constexpr double same_place = 1e-4;
};

TEST_F(OldFiles, AConfigSetsEveryOption) {
  const Json options = register_pair({"--config", "stored/every_key.ini"}).at("options");
  const Json stated = json_in(release / "stored/every_key.json");
  for (const auto& [key, value] : stated.items()) EXPECT_EQ(options.value(key, Json()), value) << key;
}

TEST_F(OldFiles, ATuningFileSetsTheKernelsAndTheirShape) {
  const Json tuning = json_in(release / "stored/tuning.json");
  const Json device = register_pair({"--tuning", "stored/tuning.json"}).at("device");
  EXPECT_EQ(device.at("kernels"), tuning.at("kernels"));
  EXPECT_EQ(device.at("tile"), tuning.at("shape").at("tile"));
  EXPECT_LT(distance_from_release("field.nii", "inputs/moving.csv"), 0.25);
}

TEST_F(OldFiles, FieldsAndTransformsTakePointsWhereTheyDid) {
  for (const std::string name : {"field.nii", "field.mha", "field.nrrd", "affine.mat", "affine.tfm", "affine.txt"}) {
    const std::string points = "stored/" + fs::path(name).stem().string() + ".mrk.json";
    EXPECT_LT(distance_from_release("stored/" + name, points), same_place) << name;
  }
}

TEST_F(OldFiles, AFieldAndATransformStartARegistration) {
  register_pair({"--init", "stored/field.nii", "--warps", "0"});
  EXPECT_LT(distance_from_release("field.nii", "stored/field.mrk.json"), same_place);
  register_pair({"--init", "stored/affine.mat", "--warps", "0"});
  EXPECT_LT(distance_from_release("field.nii", "stored/affine.mrk.json"), same_place);
}

/// Git keeps no file times, so the folder starts out as a careless copy would.
class OldBatch : public ReleaseTest {
 protected:
  /// Makes it the folder that the release would have left here, beside these inputs.
  void put_in_place(const std::string& config = "stored/every_key.ini") const {
    Json record = json_in(folder / "batch/p/done.json");
    for (const auto& [name, stamp] : record.at("outputs").items()) {
      const fs::file_time_type::duration time(std::stoll(pieces_of(stamp, ' ').at(1)));
      fs::last_write_time(folder / "batch/p" / name, fs::file_time_type(time));
    }
    std::ostringstream signature;
    signature << std::hex << std::setfill('0') << std::setw(16) << std::hash<std::string>{}(signed_facts(config));
    record["signature"] = signature.str();
    save("batch/p/done.json", record.dump(2) + '\n');
  }

  std::string field() const { return contents_of(folder / "batch/p/field.nii"); }

 private:
  std::string stamp_of_input(const std::string& name) const {
    if (name.empty()) return "none\n";
    const fs::path file = fs::canonical(folder / "inputs" / name);
    struct stat status {};
    EXPECT_EQ(stat(file.c_str(), &status), 0);
    std::ostringstream stamp;
    stamp << file.string() << ' ' << status.st_size << ' ' << fs::last_write_time(file).time_since_epoch().count()
          << ' ' << status.st_ctim.tv_sec << '.' << status.st_ctim.tv_nsec << '\n';
    return stamp.str();
  }

  /// What the release hashed into a row's signature. It holds the inputs' paths and times, so it cannot be stored.
  /// Every new version does all rows again, by design, so the version is today's.
  std::string signed_facts(const std::string& config) const {
    std::string facts = pieces_of(voxflow({"--version"}).out, ' ').at(1) + "\n\n0 0 0\nlps";
    for (const char* name :
         {"fixed.mha", "moving.mha", "", "", "", "labels.mha", "labels.mha", "fixed.csv", "moving.csv"})
      facts += stamp_of_input(name);
    for (const std::string& line : pieces_of(contents_of(release / config), '\n')) {
      const Words words = pieces_of(line, ' ');
      if (words[0] != "#" && words[0] != "format_version") facts += words[0] + '=' + words.at(2) + '\n';
    }
    return facts + "field.nii\nrun.json\nwarped.nii\n";
  }
};

TEST_F(OldBatch, ResumesWithoutDoingItsRowAgain) {
  put_in_place();
  EXPECT_THAT(voxflow(old_batch()).err, HasSubstr("0 registered, 1 done before, 0 with errors"));
  for (const char* name : {"batch/p/field.nii", "batch/p/run.json", "batch/results.csv"})
    EXPECT_TRUE(contents_of(folder / name) == contents_of(release / name)) << name;
}

TEST_F(OldBatch, ThatHadNoPresetStaysDoneUnderMotionOnly) {
  put_in_place("stored/no_preset.ini");
  const Words plain{"batch", "inputs/study.csv", "-o", "batch", "--warped"};
  EXPECT_THAT(voxflow(plain + Words{"--preset", "motion"}).err,
              HasSubstr("0 registered, 1 done before, 0 with errors"));
  EXPECT_THAT(voxflow(plain).err, HasSubstr("1 registered, 0 done before, 0 with errors"));
}

TEST_F(OldBatch, IsDoneAgainWithOtherOptions) {
  put_in_place();
  const std::string before = field();
  EXPECT_THAT(voxflow(old_batch({"--lambda", "9"})).err, HasSubstr("1 registered, 0 done before, 0 with errors"));
  EXPECT_FALSE(field() == before);
}

TEST_F(OldBatch, ThatLostItsFileTimesIsDoneAgain) {
  const Outcome outcome = voxflow(old_batch());
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, HasSubstr("1 registered, 0 done before, 0 with errors"));
}

}  // namespace
}  // namespace voxflow
