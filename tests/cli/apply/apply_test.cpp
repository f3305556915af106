#include <cmath>

#include "cli/apply/chain_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

TEST_F(Chains, ApplyGivesWhatRegisterWarps) {
  ASSERT_TRUE(succeeded(voxflow(registration({"--warped", "warped.nii"}))));
  const Outcome outcome = voxflow({"apply", "field.nii", "moving.nii", "-o", "applied.nii"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(voxels_of(load("applied.nii")),
              testing::Pointwise(testing::FloatNear(1e-5), voxels_of(load("warped.nii"))));
}

TEST_F(Chains, ApplyKeepsTypeFramesChannelsAndTimeStep) {
  for (const auto& [from, to, layout] :
       {std::tuple{"a.nii", "b.mha", ImageLayout{grid, PixelType::int16, 3, 2, false, 2.5}},
        {"a.mha", "b.nrrd", {grid, PixelType::uint32, 2, 3, true, 0.75}},
        {"a.nrrd", "b.nii.gz", {grid, PixelType::float64, 2, 2, true, 3}},
        {"rgb.nii", "c.nii", {grid, PixelType::uint8, 1, 3, true}}}) {
    SCOPED_TRACE(to);
    const Image input = numbered(layout);
    put(from, input);
    ASSERT_TRUE(succeeded(voxflow({"apply", "shift.nii", from, "-o", to, "--fill", "0"})));
    const Image output = load(to);
    ASSERT_EQ(std::tie(output.type, output.frames, output.channels, output.time_step),
              std::tie(layout.type, layout.frames, layout.channels, layout.time_step));
    for (int number = 0; number < layout.frames * layout.channels; ++number) {
      const Volume before = Volume(input, number % layout.frames, number / layout.frames);
      std::vector<float> expected(grid.voxels());
      for (std::size_t at = 0; at < expected.size(); ++at) expected[at] = at % 20 < 18 ? before.voxels()[at + 2] : 0;
      EXPECT_EQ(voxels_of(output, number % layout.frames, number / layout.frames), expected);
    }
  }
}

TEST_F(Chains, ApplyTakesAnyReferenceAndSaysWhenItLeavesTheField) {
  const Grid inner = centered_grid({5, 6, 7}, {1.5, 1, 0.5}, Mat3::rotation({0.3, 0, 0}));
  save("inner.mha", Texture().sample(inner));
  const Outcome outcome = voxflow({"apply", "shift.nii", "turn.mat", "moving.nii", "-o", "out.mha", "--reference",
                                   "inner.mha", "--interpolation", "quintic"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(voxels_of(load("out.mha")),
              testing::Pointwise(testing::FloatNear(2e-3),
                                 voxels_of(Texture().sample(inner, turn * Affine{.offset = {2, 0, 0}}))));
  save("outer.mha", Texture().sample(centered_grid({9, 9, 9}, {4, 1, 1})));
  EXPECT_THAT(voxflow({"apply", "shift.nii", "moving.nii", "-o", "out.mha", "--reference", "outer.mha"}).err,
              HasSubstr("beyond the first field"));
}

TEST_F(Chains, ApplyInventsNoLabelUnlessItIsToldToBlend) {
  Volume labels(grid);
  std::fill(labels.writable().begin() + 3000, labels.writable().end(), 300.0F);
  save("labels.nii", labels);
  const Words words{"apply", "shift.nii", "turn.mat", "labels.nii", "-o", "out.nii"};
  const auto only_its_ids = testing::Each(testing::AnyOf(0, 300));
  EXPECT_THAT(voxflow(words).err, HasSubstr("labels.nii: looks like a label map"));
  EXPECT_THAT(voxels_of(load("out.nii")), only_its_ids);
  EXPECT_EQ(voxflow(words + Words{"--interpolation", "linear"}).err, "");
  EXPECT_THAT(voxels_of(load("out.nii")), testing::Not(only_its_ids));
  EXPECT_EQ(voxflow(words + Words{"--interpolation", "label"}).err, "");
  EXPECT_THAT(voxflow(words + Words{"--interpolation", "label", "--type", "uint8"}).err, HasSubstr("do not fit uint8"));
}

TEST_F(Chains, ApplyWarnsOfIdsThatAFloatWouldMerge) {
  const Image labels = allocate_image({grid, PixelType::int32});
  labels.volume().set<std::int32_t>(3010, (1 << 24) + 1);
  put("labels.nii", labels);
  const Words words{"apply", "shift.nii", "labels.nii", "-o", "out.nii", "--interpolation", "label", "--type"};
  EXPECT_THAT(voxflow(words + Words{"float32"}).err, HasSubstr("do not fit float32"));
  EXPECT_EQ(voxflow(words + Words{"float64"}).err, "");
  EXPECT_EQ(load("out.nii").volume().get<double>(3008), (1 << 24) + 1);
}

TEST_F(Chains, ApplySaysWhatBecomesOfNaN) {
  Volume map = Texture().sample(grid);
  map.writable()[3010] = NAN;
  save("map.nii", map);
  const Words words{"apply", "shift.nii", "map.nii", "-o", "out.nii"};
  EXPECT_THAT(voxflow(words).err, HasSubstr("--fill nan"));
  EXPECT_EQ(voxflow(words + Words{"--interpolation", "nearest"}).err, "");
  EXPECT_EQ(voxflow(words + Words{"--fill", "nan"}).err, "");
  EXPECT_TRUE(std::isnan(voxels_of(load("out.nii"))[3008]));
}

TEST_F(Chains, ApplyWarnsOfVectorsThatLoseTheirConvention) {
  std::string bytes = contents_of(folder / "shift.nii");
  save("spm.nii", bytes.replace(328, 7, "Mapping"));
  EXPECT_THAT(voxflow({"apply", "shift.nii", "spm.nii", "-o", "out.nii"}).err, HasSubstr("spm.nii: its vectors"));
  EXPECT_EQ(voxflow({"apply", "shift.nii", "shift.nii", "-o", "out.nii"}).err, "");
}

TEST_F(Chains, TensorsKeepTheirMeaningAcrossFormats) {
  // Its small strain is this matrix less the identity.
  const Mat3 stretch = Mat3::from_columns({1.01, 0.02, 0.03}, {0.02, 1.04, 0.05}, {0.03, 0.05, 1.06});
  put("stretch.nii", field_of(grid, Affine{stretch}));
  for (const std::string name : {"t.nii", "t.nrrd"})
    ASSERT_TRUE(succeeded(voxflow({"strain", "stretch.nii", "--tensor", "small", "-o", name})));
  for (const Words& words :
       {Words{"apply", "shift.nii", "t.nii"}, {"apply", "shift.nii", "t.nrrd"}, {"average", "t.nii", "t.nrrd"}}) {
    SCOPED_TRACE(words[1] + " " + words[2]);
    const auto stored_entries = [&](const std::string& name, std::size_t stride) {
      EXPECT_TRUE(succeeded(voxflow(words + Words{"-o", name})));
      const std::string bytes = contents_of(folder / name);
      std::vector<float> values(6 * grid.voxels());
      std::memcpy(values.data(), &bytes.at(bytes.size() - values.size() * sizeof(float)),
                  values.size() * sizeof(float));
      std::vector<long> percents(6);
      for (std::size_t entry = 0; entry < 6; ++entry) percents[entry] = std::lround(100 * values[entry * stride]);
      return percents;
    };
    EXPECT_THAT(stored_entries("out.nrrd", 1), testing::ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_THAT(stored_entries("out.nii", grid.voxels()), testing::ElementsAre(1, 2, 4, 3, 5, 6));
    EXPECT_EQ(load("out.nrrd").tensor_rows, TensorRows::upper);
    EXPECT_EQ(load("out.nii").tensor_rows, TensorRows::lower);
  }
}

/// One DICOM slice of 2 × 2 voxels at the origin, with implicit value representations. Both texts have even lengths.
std::string tiny_dicom(const std::string& series_uid, const std::string& spacing) {
  using namespace std::string_literals;
  const auto word = [](std::size_t number) {
    return std::string{static_cast<char>(number), static_cast<char>(number >> 8)};
  };
  const auto element = [&](int group, int number, const std::string& value) {
    return word(group) + word(number) + word(value.size()) + word(0) + value;
  };
  return std::string(128, '\0') + "DICM" + word(2) + word(0x10) + "UI" + word(18) + "1.2.840.10008.1.2\0"s +
         element(8, 0x16, "1.2.840.10008.5.1.4.1.1.2\0"s) + element(8, 0x18, series_uid + ".1") +
         element(0x18, 0x50, "1 ") + element(0x20, 0xe, series_uid) + element(0x20, 0x32, R"(0\0\0 )") +
         element(0x20, 0x37, R"(1\0\0\0\1\0 )") + element(0x28, 2, word(1)) + element(0x28, 4, "MONOCHROME2 ") +
         element(0x28, 0x10, word(2)) + element(0x28, 0x11, word(2)) + element(0x28, 0x30, spacing) +
         element(0x28, 0x100, word(16)) + element(0x28, 0x101, word(16)) + element(0x28, 0x102, word(15)) +
         element(0x28, 0x103, word(0)) + element(0x7fe0, 0x10, std::string(8, '\1'));
}

TEST_F(Chains, AGridMayComeFromOneOfSeveralSeriesOrNeedASpacing) {
  std::filesystem::create_directory(folder / "study");
  save("study/a.dcm", tiny_dicom("1.11", R"(2\2 )"));
  save("study/b.dcm", tiny_dicom("1.22", R"(4\4 )"));
  save("bare.nii", Volume{{{2, 2, 1}}, {1, 1, 1, 1}});
  for (const Words& words : {Words{"apply", "shift.nii", "moving.nii"},
                             {"compose", "shift.nii"},
                             {"invert", "shift.nii"},
                             {"average", "moving.nii"}}) {
    SCOPED_TRACE(words[0]);
    const Words onto = words + Words{"-o", "out.mha", "--reference"};
    EXPECT_THAT(voxflow(onto + Words{"study"}).err, HasSubstr("--reference-uid"));
    ASSERT_TRUE(succeeded(voxflow(onto + Words{"study", "--reference-uid", "1.22"})));
    EXPECT_EQ(load("out.mha").grid.spacing[0], 4);
    ASSERT_TRUE(succeeded(voxflow(onto + Words{"bare.nii", "--spacing", "3,3,3"})));
    EXPECT_EQ(load("out.mha").grid.spacing[0], 3);
  }
  save("marks.txt", "1 1 0\n");
  ASSERT_TRUE(succeeded(
      voxflow({"points", "shift.nii", "marks.txt", "-o", "moved.txt", "--from", "fixed", "--coordinates", "voxel",
               "--fixed", "study", "--fixed-uid", "1.11", "--moving", "study", "--moving-uid", "1.22"})));
  EXPECT_EQ(contents_of(folder / "moved.txt"), "1.000000 0.500000 0.000000\n");
  // Its four voxels of 4 × 4 × 2 mm.
  EXPECT_THAT(voxflow({"jacobian", "shift.nii", "--labels", "bare.nii", "--spacing", "4,4,2", "--format", "csv"}).out,
              HasSubstr("\n1,128,128,"));
}

TEST_F(Chains, ComposeAndInvertUndoEachOther) {
  ASSERT_TRUE(succeeded(voxflow({"compose", "shift.nii", "turn.mat", "-o", "both.nii"})));
  const Affine both = turn * Affine{.offset = {2, 0, 0}};
  EXPECT_LT(field_error(load_field("both.nii"), both).greatest, 1e-4);
  ASSERT_TRUE(succeeded(voxflow({"invert", "both.nii", "-o", "back.nrrd", "--reference", "moving.nii"})));
  EXPECT_LT(field_error(load_field("back.nrrd"), inverse(both)).greatest, 1e-3);

  ASSERT_TRUE(succeeded(voxflow({"invert", "turn.mat", "-o", "back.tfm"})));
  ASSERT_TRUE(succeeded(voxflow({"compose", "turn.mat", "back.tfm", "-o", "none.txt"})));
  EXPECT_LT(field_error(field_of(grid, read_transform(folder / "none.txt")), Affine{}).greatest, 1e-6);
}

TEST_F(Chains, InvertSaysWhenAFieldFolds) {
  put("folded.nii", field_of(grid, ripple({4, 4, 4}, 12)));
  EXPECT_THAT(voxflow({"invert", "folded.nii", "-o", "back.nii"}).err, HasSubstr("folded.nii: has no exact inverse"));
}

TEST_F(Chains, MistakesAreRefused) {
  Grid elsewhere = grid;
  elsewhere.origin = {500, 0, 0};
  save("elsewhere.nii", Texture().sample(elsewhere));
  put("flat.mat", Affine{Mat3::diagonal({1, 1, 0})});
  EXPECT_TRUE(refuses({"apply", "shift.nii", "-o", "out.nii"}, 2, {"INPUT"}));
  EXPECT_TRUE(
      refuses({"apply", "moving.nii", "shift.nii", "-o", "out.nii"}, 3, {"moving.nii", "not a displacement field"}));
  EXPECT_TRUE(refuses({"apply", "turn.mat", "moving.nii", "-o", "out.nii"}, 2, {"turn.mat", "--reference"}));
  EXPECT_TRUE(refuses({"apply", "shift.nii", "moving.nii", "-o", "moving.nii"}, 3, {"moving.nii", "input"}));
  EXPECT_TRUE(refuses({"apply", "shift.nii", "elsewhere.nii", "-o", "out.nii"}, 3, {"elsewhere.nii", "no voxel"}));
  EXPECT_TRUE(refuses({"apply", "shift.nii", "moving.nii", "-o", "out.nii", "--reference", "elsewhere.nii"}, 3,
                      {"transform 1"}));
  EXPECT_TRUE(refuses({"apply", "shift.nii", "moving.nii", "-o", "out.nii", "--type", "uint8", "--fill", "-1"}, 2,
                      {"-1", "uint8"}));
  EXPECT_TRUE(refuses({"apply", "shift.nii", "moving.nii", "-o", "out.nii", "--fill", "1e300"}, 2, {"float32"}));
  EXPECT_TRUE(refuses({"evaluate", "turn.mat", "shift.nii"}, 2, {"turn.mat", "--fixed"}));
  EXPECT_TRUE(refuses({"compose", "shift.nii", "-o", "out.mat"}, 3, {"out.mat", "linear"}));
  EXPECT_TRUE(refuses({"invert", "flat.mat", "-o", "out.mat"}, 3, {"flat.mat", "singular"}));
}

}  // namespace
}  // namespace voxflow
