#include <cmath>

#include "cli/support/command_fixture.h"
#include "io/read.h"
#include "io/transform_file.h"
#include "io/write.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class Chains : public CommandTest {
 protected:
  Chains() {
    put("shift.nii", field_of(grid, Affine{.offset = {2, 0, 0}}));
    put("turn.mat", turn);
  }

  void put(const std::string& name, const Field& field) const {
    publish(name, [&](Outputs& to) { write_field(to, folder / name, field); });
  }
  void put(const std::string& name, const Affine& map) const {
    publish(name, [&](Outputs& to) { write_transform(to, folder / name, map); });
  }
  void put(const std::string& name, const Image& image) const {
    publish(name, [&](Outputs& to) { write_image(to, folder / name, image); });
  }
  Image load(const std::string& name) const { return read_image(folder / name, {}, {}); }

  Image numbered(const ImageLayout& layout) const {
    Image image = allocate_image(layout);
    std::vector<float> numbers(image.values());
    for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at] = 1 + at % 101;
    copy_pixels(pixels_of(numbers), {image.data.get(), image.type}, numbers.size());
    return image;
  }

  const Grid grid = centered_grid({20, 18, 16});
  const Affine turn{Mat3::rotation({0, 0, 0.3}), {1, -2, 0.5}};

 private:
  void publish(const std::string& name, const std::function<void(Outputs&)>& write) const {
    Outputs outputs({folder / name}, {});
    write(outputs);
    outputs.commit();
  }
};

TEST_F(Chains, ApplyGivesWhatRegisterWarps) {
  ASSERT_TRUE(succeeded(voxflow(registration({"--warped", "warped.nii"}))));
  const Outcome outcome = voxflow({"apply", "field.nii", "moving.nii", "-o", "applied.nii"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(volume_of(load("applied.nii")).voxels,
              testing::Pointwise(testing::FloatNear(1e-5), volume_of(load("warped.nii")).voxels));
}

TEST_F(Chains, ApplyKeepsTypeFramesChannelsAndTimeStep) {
  for (const auto& [from, to, layout] :
       {std::tuple{"a.nii", "b.mha", ImageLayout{grid, PixelType::int16, 3, 2, false, 2.5}},
        {"a.mha", "b.nrrd", {grid, PixelType::uint32, 2, 3, true, 0.75}},
        {"a.nrrd", "b.nii.gz", {grid, PixelType::float64, 2, 2, true, 3}},
        {"rgb.nii", "b.nii", {grid, PixelType::uint8, 1, 3, true}}}) {
    SCOPED_TRACE(to);
    const Image input = numbered(layout);
    put(from, input);
    ASSERT_TRUE(succeeded(voxflow({"apply", "shift.nii", from, "-o", to, "--fill", "0"})));
    const Image output = load(to);
    ASSERT_EQ(std::tie(output.type, output.frames, output.channels, output.time_step),
              std::tie(layout.type, layout.frames, layout.channels, layout.time_step));
    for (int number = 0; number < layout.frames * layout.channels; ++number) {
      const Volume before = volume_of(input, number % layout.frames, number / layout.frames);
      std::vector<float> expected(grid.voxels());
      for (std::size_t at = 0; at < expected.size(); ++at) expected[at] = at % 20 < 18 ? before.voxels[at + 2] : 0;
      EXPECT_EQ(volume_of(output, number % layout.frames, number / layout.frames).voxels, expected);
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
  EXPECT_THAT(
      volume_of(load("out.mha")).voxels,
      testing::Pointwise(testing::FloatNear(2e-3), Texture().sample(inner, turn * Affine{.offset = {2, 0, 0}}).voxels));
  save("outer.mha", Texture().sample(centered_grid({9, 9, 9}, {4, 1, 1})));
  EXPECT_THAT(voxflow({"apply", "shift.nii", "moving.nii", "-o", "out.mha", "--reference", "outer.mha"}).err,
              HasSubstr("beyond the first field"));
}

TEST_F(Chains, ApplyWarnsOfDamageToLabels) {
  Volume labels{grid, std::vector<float>(grid.voxels())};
  std::fill(labels.voxels.begin() + 3000, labels.voxels.end(), 300.0F);
  save("labels.nii", labels);
  const Words words{"apply", "shift.nii", "labels.nii", "-o", "out.nii"};
  EXPECT_THAT(voxflow(words).err, HasSubstr("labels.nii: looks like a label map"));
  EXPECT_EQ(voxflow(words + Words{"--interpolation", "label"}).err, "");
  EXPECT_THAT(voxflow(words + Words{"--interpolation", "label", "--type", "uint8"}).err, HasSubstr("do not fit uint8"));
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
  EXPECT_TRUE(refuses({"compose", "shift.nii", "-o", "out.mat"}, 3, {"out.mat", "linear"}));
  EXPECT_TRUE(refuses({"invert", "flat.mat", "-o", "out.mat"}, 3, {"flat.mat", "singular"}));
}

}  // namespace
}  // namespace voxflow
