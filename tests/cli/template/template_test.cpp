#include <numbers>
#include <numeric>
#include <random>
#include <thread>

#include "cli/support/command_fixture.h"
#include "core/geometry/closest_affine.h"
#include "io/image/read.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

/// Four subjects, whose shapes differ from the texture's by ripples that cancel. Each has its own gain and offset.
class Template : public CommandTest {
 protected:
  Template() {
    for (int subject = 0; subject < 4; ++subject) {
      const Vec3 amplitude = (subject % 2 == 0 ? 1 : -1) * (subject < 2 ? Vec3(1.2, -0.8, 0) : Vec3(0, 0.6, 1.2));
      Volume volume = texture.sample(grid, ripple(amplitude, 45));
      for (float& value : volume.writable()) value = static_cast<float>(std::pow(10, subject) * (value - subject));
      save(images[subject], volume);
    }
  }

  static Words build(const Words& inputs, const Words& options = {}, const std::string& output = "out") {
    return Words{"template", "-o", output} + inputs + with_motion(options);
  }

  Volume image(const std::string& output = "out") const {
    return read_volume(folder / output / "template.nii.gz", {}, {});
  }

  Field field(const std::string& name) const { return load_field("out/fields/" + name + ".nii"); }

  /// A digest of the template and of each field.
  Files results(const std::string& output = "out") const {
    Files digests{{"template", std::hash<std::string>{}(contents_of(folder / output / "template.nii.gz"))}};
    for (const auto& entry : fs::directory_iterator(folder / output / "fields")) {
      if (entry.path().extension() == ".nii")
        digests[entry.path().filename()] = std::hash<std::string>{}(contents_of(entry));
    }
    return digests;
  }

  /// Between the volume and the texture, away from the borders.
  double correlation_with_texture(const Volume& volume) const {
    const Volume truth = texture.sample(volume.grid);
    std::array<std::vector<double>, 2> values;
    for_each_voxel(volume.grid.size, [&](const Voxel& at) {
      if (norm(volume.grid.index_to_world()(to_point(at))) > 8) return;
      values[0].push_back(volume.voxels()[dense_index(volume.grid.size, at)]);
      values[1].push_back(truth.voxels()[dense_index(volume.grid.size, at)]);
    });
    for (std::vector<double>& own : values) {
      const double mean = std::reduce(own.begin(), own.end()) / static_cast<double>(own.size());
      for (double& value : own) value -= mean;
    }
    const auto product = [&](int first, int second) {
      return std::inner_product(values[first].begin(), values[first].end(), values[second].begin(), 0.0);
    };
    return product(0, 1) / std::sqrt(product(0, 0) * product(1, 1));
  }

  FieldError mean_of_fields(const Words& names) const {
    Field sum(field(names[0]).grid);
    for (const std::string& name : names) {
      const Field own = field(name);
      for (int axis = 0; axis < 3; ++axis) {
        for (std::size_t at = 0; float& value : sum.writable(axis))
          value += own.plane(axis)[at++] / static_cast<float>(names.size());
      }
    }
    return field_error(sum, Affine{});
  }

  const Texture texture{};
  const Grid grid = centered_grid({28, 26, 24});
  const Words images{"a.nii", "b.nii.gz", "c.mha", "d.nii"};
};

TEST_F(Template, HasTheMeanShapeWhateverTheOrder) {
  const Outcome outcome = voxflow(build(images));
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
  const Volume mean = image();
  EXPECT_EQ(mean.grid, grid);
  EXPECT_LT(correlation_with_texture(read_volume(folder / "a.nii", {}, {})), 0.95);
  EXPECT_GT(correlation_with_texture(mean), 0.995);
  EXPECT_THAT(voxels_of(mean), testing::Each(testing::AllOf(testing::Ge(0), testing::Lt(2))));
  EXPECT_LT(mean_of_fields({"a", "b", "c", "d"}).greatest, 0.01);
  ASSERT_TRUE(succeeded(voxflow({"apply", "out/fields/d.nii", "d.nii", "-o", "warped.nii"})));
  EXPECT_GT(correlation_with_texture(read_volume(folder / "warped.nii", {}, {})), 0.99);
  EXPECT_FALSE(exists(folder / "out/rounds/4/batch/a/field.nii"));

  const Words reversed(images.rbegin(), images.rend());
  ASSERT_TRUE(succeeded(voxflow(build(reversed, {"--jobs", "3", "--device", "0,0"}, "reversed"))));
  EXPECT_EQ(results("reversed"), results());
}

TEST_F(Template, TwoScansMeetHalfWay) {
  // On another grid, elsewhere, and a tenth longer along each axis.
  const Vec3 shift(40, -10, 6);
  Grid other = centered_grid({26, 30, 28}, {1.1, 1.1, 1.1}, Mat3::from_columns({0, 0, 1}, {-1, 0, 0}, {0, -1, 0}));
  other.origin = other.origin + shift;
  save("before.nii", texture.sample(grid));
  save("after.nii", texture.sample(other, inverse(Affine{1.1 * Mat3{}, shift})));
  ASSERT_TRUE(succeeded(voxflow(build({"before.nii", "after.nii"}, {"--preset", "auto", "--require", "good"}))));
  EXPECT_THAT(contents_of(folder / "out/report.html"), HasSubstr("with the preset followup"));
  EXPECT_LT(norm(image().grid.center() - 0.5 * shift), 0.5);
  const Affine to_middle{1.05 * Mat3{}, 0.5 * shift};
  EXPECT_LT(field_error(field("before"), inverse(to_middle), 4).mean, 0.1);
  EXPECT_LT(field_error(field("after"), Affine{1.1 * Mat3{}, shift} * inverse(to_middle), 4).mean, 0.1);
  EXPECT_LT(mean_of_fields({"before", "after"}).mean, 0.01);
}

TEST_F(Template, AProneScanDoesNotShrinkIt) {
  save("supine.nii", texture.sample(grid));
  save("prone.nii", texture.sample(grid, Affine{Mat3::rotation({0, 0, std::numbers::pi})}));
  const Outcome outcome = voxflow(build({"supine.nii", "prone.nii"}, {"--preset", "followup", "--rounds", "2"}));
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.err, HasSubstr("face different ways"));
  const Mat3 supine = closest_affine(field("supine")).linear;
  const Mat3 prone = closest_affine(field("prone")).linear;
  EXPECT_NEAR(determinant(supine), 1, 0.01);
  EXPECT_NEAR(determinant(prone), 1, 0.01);
  EXPECT_NEAR(degrees_of_turn(prone * inverse(supine)), 180, 1);
}

TEST_F(Template, NamesAnOutlier) {
  save("e.nii", texture.sample(grid, ripple({0.8, 0.8, 0.8}, 60)));
  save("=<other>.nii", Texture(6, 2).sample(grid));
  const Outcome outcome =
      voxflow(build(Words{"=<other>.nii", "e.nii"} + images, {"--rounds", "2", "--require", "good", "-q"}));
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("=<other>.nii is an outlier"));
  EXPECT_EQ(outcome.err.find("is an outlier"), outcome.err.rfind("is an outlier"));
  EXPECT_THAT(contents_of(folder / "out/subjects.csv"), testing::ContainsRegex("\n'=<other>,[^\n]*far less like"));
  const std::string page = contents_of(folder / "out/report.html");
  EXPECT_THAT(page, HasSubstr("<li><b>=&#60;other&#62;</b>"));
  EXPECT_THAT(page, Not(HasSubstr("<other>")));
}

// The name is not UTF-8, and the second run must still know its files.
TEST_F(Template, DoubtsAScanInAnotherContrast) {
  Volume inverted = texture.sample(grid);
  for (float& value : inverted.writable()) value = 1 - value;
  save("M\xfcller.nii", inverted);
  const Words command{"template", images[0],  images[1], images[2],   "M\xfcller.nii", "-o",
                      "out",      "--rounds", "2",       "--require", "good",          "-q"};
  for (int run = 0; run < 2; ++run) {
    const Outcome outcome = voxflow(command);
    EXPECT_EQ(outcome.status, 5) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("is doubtful"));
  }
}

TEST_F(Template, ShardsAndKillsChangeNoBit) {
  const Words options{"--rounds", "3"};
  ASSERT_TRUE(succeeded(voxflow(build(images, options, "whole"))));
  for (const std::string round : {"1", "2", "3"}) {
    Process first(command(build(images, options + Words{"--round", round, "--shard", "1/2"}, "shared")));
    Process second(command(build(images, options + Words{"--round", round, "--shard", "2/2"}, "shared")));
    EXPECT_THAT(first.wait().err, HasSubstr("2 registered"));
    EXPECT_THAT(second.wait().err, HasSubstr("2 registered"));
  }
  EXPECT_THAT(voxflow(build(images, options, "shared")).err, HasSubstr("\n0 registered"));
  EXPECT_EQ(results("shared"), results("whole"));

  std::mt19937 random(1);
  for (const char* sign : {"rounds/1/template.nii", "rounds/1/batch/b/run.json", "rounds/2/template.nii",
                           "rounds/3/batch/a/done.json", "fields/a.nii"}) {
    const Process killed(command(build(images, options)));
    for (int wait = 0; wait < 600'000 && !exists(folder / "out" / sign); ++wait)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 500));
  }
  EXPECT_THAT(voxflow(build(images, options)).err, HasSubstr("0 registered"));
  EXPECT_EQ(results(), results("whole"));
}

TEST_F(Template, ARerunDoesWhatHasChanged) {
  const Words options{"--rounds", "2"};
  ASSERT_TRUE(succeeded(voxflow(build(images, options))));
  const Files first = results();
  save("a.nii", contents_of(folder / "a.nii"));
  EXPECT_THAT(voxflow(build(images, options)).err, testing::StartsWith("0 registered"));
  fs::remove(folder / "out/fields/b.nii");
  EXPECT_THAT(voxflow(build(images, options)).err, HasSubstr("\n4 registered"));
  EXPECT_EQ(results(), first);
  save("out/fields/mine.nii", "mine");
  EXPECT_THAT(voxflow(build({"a.nii", "d.nii"}, options)).err, HasSubstr("\n4 registered"));
  EXPECT_THAT(results(), testing::ElementsAre(testing::Key("a.nii"), testing::Key("d.nii"), testing::Key("mine.nii"),
                                              testing::Key("template")));
  EXPECT_THAT(voxflow(build({"a.nii", "d.nii"}, options + Words{"--lambda", "3"})).err, HasSubstr("\n4 registered"));
}

TEST_F(Template, TellsFilesOfOneNameApartByTheirFolders) {
  for (const std::string subject : {"a", "d"}) {
    create_directories(folder / subject / "anat");
    fs::rename(folder / (subject + ".nii"), folder / subject / "anat/T1.nii");
  }
  ASSERT_TRUE(succeeded(voxflow(build({"a/anat/T1.nii", "d/anat/T1.nii"}, {"--rounds", "1"}))));
  EXPECT_LT(mean_of_fields({"a_anat_T1", "d_anat_T1"}).greatest, 0.01);
}

TEST_F(Template, Refusals) {
  const auto fails = [&](const Words& arguments, int status, const std::string& phrase) {
    const Outcome outcome = voxflow(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(phrase));
  };
  save("blank.nii", Volume(grid));
  fails(build({"a.nii"}), 2, "two or more");
  fails(build(images, {"--shard", "1/2"}), 2, "--shard needs --round");
  fails(build(images, {"--round", "5"}), 2, "only 4 rounds");
  fails(build({"a.nii", "absent.nii"}), 3, "absent.nii");
  fails(build({"a.nii", "blank.nii"}), 3, "blank.nii: is blank");
  fails(build({"a.nii", "./a.nii"}), 3, "name each image once");
  create_directories(folder / "out/fields");
  for (const std::string mine : {"out/template.nii.gz", "out/report.html", "out/fields/a.nii"}) {
    save(mine, "mine");
    fails(build(images), 3, mine + ": would be replaced");
    EXPECT_EQ(contents_of(folder / mine), "mine");
    fs::remove(folder / mine);
  }
  fs::copy(folder / "a.nii", folder / "out/fields/a.nii");
  fails(build({"out/fields/a.nii", "d.nii"}), 3, "would overwrite the input");
  EXPECT_FALSE(exists(folder / "out/rounds/1"));
}

}  // namespace
}  // namespace voxflow
