#include "cli/apply/chain_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Headers : public Chains {
 protected:
  using Codes = std::pair<short, short>;

  void set_codes(const std::string& name, Codes codes) const {
    poke(name, sform_code_at, codes.first);
    poke(name, qform_code_at, codes.second);
  }
  Codes codes_of(const std::string& name) const {
    return {peek<short>(name, sform_code_at), peek<short>(name, qform_code_at)};
  }

  /// The numbers 0 to 23 under these header lines.
  void save_nrrd(const std::string& lines) const {
    std::string text = "NRRD0005\ntype: short\nencoding: text\n" + lines + "\n\n";
    for (int number = 0; number < 24; ++number) text += std::to_string(number) + " ";
    save("in.nrrd", text);
  }
};

TEST_F(Headers, EveryOutputKeepsTheFormCodesOfItsGrid) {
  const Codes mni{4, 4};
  const Codes aligned{2, 0};
  set_codes("fixed.nii", mni);
  set_codes("moving.nii", aligned);
  ASSERT_TRUE(runs("register fixed.nii moving.nii -o f.nii --inverse back.nii --warped w.nii --jacobian j.nii"));
  for (const char* name : {"f.nii", "w.nii", "j.nii"}) EXPECT_EQ(codes_of(name), mni) << name;
  EXPECT_EQ(codes_of("back.nii"), aligned);
  ASSERT_TRUE(runs("convert f.nii -o f.mha"));
  ASSERT_TRUE(runs("convert f.nii --to slicer -o f.nrrd"));
  for (const std::string line :
       {"register fixed.nii moving.nii --field-spacing 2", "apply f.nii moving.nii", "apply f.mha moving.nii",
        "apply f.nrrd moving.nii", "apply shift.nii moving.nii --reference fixed.nii", "compose f.nii turn.mat",
        "invert back.nii --reference fixed.nii", "jacobian f.nii", "strain f.nii", "average fixed.nii moving.nii",
        "average shift.nii --reference fixed.nii", "convert shift.nii --fixed fixed.nii",
        "convert turn.mat --fixed fixed.nii", "convert f.nii --to fsl-relative --moving moving.nii"}) {
    ASSERT_TRUE(runs(line + " -o out.nii"));
    EXPECT_EQ(codes_of("out.nii"), mni) << line;
  }
  ASSERT_TRUE(runs("series fixed.nii moving.nii -o frames"));
  EXPECT_EQ(codes_of("frames/corrected.nii"), mni);
}

TEST_F(Headers, AFormCodeStaysOnlyWithItsOwnMatrix) {
  const auto applied_codes = [&](Codes codes) {
    set_codes("fixed.nii", codes);
    EXPECT_TRUE(runs("apply shift.nii moving.nii --reference fixed.nii -o out.nii"));
    return codes_of("out.nii");
  };
  EXPECT_EQ(applied_codes({0, 3}), Codes(0, 3));
  EXPECT_EQ(applied_codes({4, 1}), Codes(4, 1));
  constexpr int qform_offset_at = 268;
  poke("fixed.nii", qform_offset_at, 50.0F);
  EXPECT_EQ(applied_codes({4, 1}), Codes(4, 4));
}

TEST_F(Headers, AnAbsoluteFslWarpIsReadWithOrWithoutFslsIntent) {
  ASSERT_TRUE(runs("convert shift.nii --to fsl-absolute --moving moving.nii -o warp.nii"));
  EXPECT_EQ(peek<short>("warp.nii", intent_code_at), 0);
  for (const short intent : {0, 2006}) {
    poke("warp.nii", intent_code_at, intent);
    ASSERT_TRUE(runs("convert warp.nii --from fsl-absolute --moving moving.nii -o back.nii"));
    EXPECT_LT(field_error(load_field("back.nii"), load_field("shift.nii")).greatest, 1e-5);
  }
}

TEST_F(Headers, ColoursAreNotScaled) {
  for (const int channels : {3, 4}) {
    const Image colours = numbered({grid, PixelType::uint8, 1, channels});
    put("rgb.nii", colours);
    poke("rgb.nii", slope_at, std::array{2.0F, 10.0F});
    const Image read = load("rgb.nii");
    EXPECT_EQ(read.type, PixelType::uint8);
    EXPECT_EQ(voxels_of(read, 0, 2), voxels_of(colours, 0, 2));
  }
}

TEST_F(Headers, ANrrdsTimeStepSurvivesInEveryFormat) {
  const std::string plain = "dimension: 4\nsizes: 2 2 2 3\nkinds: domain domain domain time\n";
  const std::string placed =
      "dimension: 4\nsizes: 2 2 2 3\nspace: LPS\nspace directions: (1,0,0) (0,1,0) (0,0,1) none\n";
  const std::string in_space = "dimension: 4\nsizes: 2 2 2 3\n";
  const std::string milliseconds = "units: \"\" \"\" \"\" \"ms\"\n";
  const std::string directions = "space directions: (1,0,0,0) (0,1,0,0) (0,0,1,0) ";
  const std::array headers{
      plain + milliseconds + "spacings: 1 1 1 250",
      placed + "axis mins: nan nan nan 1\naxis maxs: nan nan nan 1.75",
      placed + "axis mins: nan nan nan 1\naxis maxs: nan nan nan 1.5\ncenters: cell cell cell node",
      placed + milliseconds + "axis 3 index type:=numeric\naxis 3 index values:=0 250 500",
      in_space + "space dimension: 4\n" + directions + "(0,0,0,0.25)",
      in_space + "space: RAST\nspace units: \"mm\" \"mm\" \"mm\" \"msec\"\n" + directions + "(0,0,0,250)"};
  for (const std::string& lines : headers) {
    save_nrrd(lines);
    EXPECT_DOUBLE_EQ(load("in.nrrd").time_step, 0.25) << lines;
  }
  for (const std::string name : {"out.nii", "out.mha", "out.nrrd"}) {
    ASSERT_TRUE(runs("apply shift.nii in.nrrd -o " + name));
    EXPECT_DOUBLE_EQ(load(name).time_step, 0.25) << name;
  }
  EXPECT_THAT(contents_of(folder / "out.nrrd"), HasSubstr("\nunits: \"\" \"\" \"\" \"s\"\n"));
}

TEST_F(Headers, NoTimeStepIsInvented) {
  save_nrrd("dimension: 4\nsizes: 2 2 2 3\nkinds: domain domain domain list");
  EXPECT_EQ(load("in.nrrd").time_step, 0);
  put("in.nii", numbered({.grid = grid, .frames = 2}));
  constexpr int time_step_at = 92;
  poke("in.nii", time_step_at, 0.0F);
  ASSERT_TRUE(runs("apply shift.nii in.nii -o out.nrrd"));
  EXPECT_THAT(contents_of(folder / "out.nrrd"), testing::Not(HasSubstr("\nspacings:")));
}

TEST_F(Headers, AnUnknownUnitOfTimeIsNotSeconds) {
  std::string warnings;
  const auto step_of = [&](const std::string& name) {
    return read_image(folder / name, {}, [&](const std::string& text) { warnings += text; }).time_step;
  };
  const auto step_in = [&](const std::string& unit) {
    save_nrrd("dimension: 4\nsizes: 2 2 2 3\nkinds: domain domain domain time\nspacings: 1 1 1 6\n" +
              (R"(units: "" "" "" ")" + unit + '"'));
    return step_of("in.nrrd");
  };
  EXPECT_EQ(step_in("weeks"), 6 * 7 * 24 * 3600);
  EXPECT_EQ(step_in(""), 6);
  EXPECT_EQ(warnings, "");
  for (const std::string unit : {"months", "%"}) {
    EXPECT_EQ(step_in(unit), 0);
    EXPECT_THAT(warnings, HasSubstr(unit + "\" is no known unit of time"));
  }
  put("in.nii", numbered({.grid = grid, .frames = 2}));
  constexpr int units_at = 123;
  constexpr char millimetres_and_hertz = 2 + 32;
  poke("in.nii", units_at, millimetres_and_hertz);
  EXPECT_EQ(step_of("in.nii"), 0);
  EXPECT_THAT(warnings, HasSubstr("Hz"));
  ASSERT_TRUE(runs("apply shift.nii in.nii -o out.nii"));
  constexpr char millimetres_alone = 2;
  EXPECT_EQ(peek<char>("out.nii", units_at), millimetres_alone);
}

TEST_F(Headers, ANrrdsTimeMayComeFirstOrAfterItsChannels) {
  save_nrrd("dimension: 4\nsizes: 3 2 2 2\nkinds: time domain domain domain\nspacings: 2 1 1 1");
  const Image time_first = load("in.nrrd");
  ASSERT_EQ(std::tuple(time_first.frames, time_first.channels, time_first.time_step), std::tuple(3, 1, 2.0));
  EXPECT_THAT(voxels_of(time_first, 1), ElementsAre(1, 4, 7, 10, 13, 16, 19, 22));
  save_nrrd("dimension: 4\nsizes: 3 2 2 2\nkinds: list domain domain domain\naxis 0 index values:=0 2 4");
  EXPECT_EQ(load("in.nrrd").time_step, 2);
  EXPECT_EQ(voxels_of(load("in.nrrd"), 1), voxels_of(time_first, 1));

  save_nrrd("dimension: 5\nsizes: 2 2 1 2 3\nkinds: domain domain domain vector time\nspacings: 1 1 1 nan 2");
  const Image time_last = load("in.nrrd");
  ASSERT_EQ(std::tuple(time_last.frames, time_last.channels), std::tuple(3, 2));
  EXPECT_THAT(voxels_of(time_last, 1, 0), ElementsAre(8, 9, 10, 11));
  EXPECT_THAT(voxels_of(time_last, 0, 1), ElementsAre(4, 5, 6, 7));
}

}  // namespace
}  // namespace voxflow
