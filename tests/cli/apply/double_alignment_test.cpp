#include "cli/apply/chain_fixture.h"

namespace voxflow {
namespace {

class DoubleAlignment : public Chains {
 protected:
  testing::AssertionResult refuses_pair(const std::string& line) const {
    return refuses(words_of(line), 3, {"align twice", "leave out"});
  }

  const PointMap waves = ripple({0.8, 0.6, 0.7}, 14);
};

TEST_F(DoubleAlignment, WhatRegisterWritesIsRefusedTogether) {
  save("fixed.nii", Texture().sample(grid, Affine{Mat3::rotation({0, 0, 0.1}), {1.5, -1, 0.5}}));
  for (const auto& [ending, affine] :
       {std::pair<std::string, std::string>{".nii.gz", "a.mat"}, {".mha", "a.tfm"}, {".nrrd", "a.txt"}}) {
    const std::string field = "f" + ending;
    const std::string back = "b" + ending;
    ASSERT_TRUE(succeeded(voxflow(words_of("register fixed.nii moving.nii --align affine") +
                                  Words{"-o", field, "--inverse", back, "--affine-out", affine})));
    ASSERT_TRUE(succeeded(voxflow({"invert", affine, "-o", "undo.mat"})));
    for (const Words& chain : {Words{field, affine}, {affine, field}, {"undo.mat", back}, {back, "undo.mat"}}) {
      EXPECT_TRUE(refuses(Words{"apply"} + chain + words_of("moving.nii --reference fixed.nii -o out.nii"), 3,
                          {"align twice"}));
    }
  }
  save("marks.txt", "1 1 0\n");
  EXPECT_TRUE(refuses_pair("compose f.mha a.tfm -o out.nii"));
  EXPECT_TRUE(refuses_pair("points f.mha a.tfm marks.txt --from fixed --coordinates lps -o out.txt"));
  EXPECT_TRUE(refuses_pair("evaluate f.mha a.tfm"));
}

TEST_F(DoubleAlignment, AFieldWithNoRecordIsKnownByItsAffinePart) {
  put("whole.nii", field_of(grid, [&](const Vec3& point) { return turn(waves(point)); }));
  EXPECT_TRUE(refuses(words_of("apply whole.nii turn.mat moving.nii -o out.nii"), 3,
                      {"whole.nii: already holds", "leave out turn.mat"}));
  // The way out that the message names.
  ASSERT_TRUE(runs("compose turn.mat --reference fixed.nii -o step.nii"));
  EXPECT_TRUE(runs("compose whole.nii step.nii -o out.nii"));
}

TEST_F(DoubleAlignment, OtherChainsPass) {
  put("warp.nii", field_of(grid, waves));
  ASSERT_TRUE(runs("compose warp.nii turn.mat -o whole.nii"));
  EXPECT_LT(field_error(load_field("whole.nii"), [&](const Vec3& point) { return turn(waves(point)); }).greatest, 1e-4);
  put("undo.mat", inverse(turn));
  put("other.mat", Affine{Mat3::rotation({0.3, 0, 0}), {-1, 0, 2}});
  put("none.mat", Affine{});
  // As a warp of ANTs does, it stands still at its borders.
  put("bump.nii",
      field_of(grid, [](const Vec3& point) { return point + std::exp(-dot(point, point) / 40) * Vec3(3, 0, 0); }));
  put("nudge.mat", Affine{.offset = {0.6, 0, 0}});
  for (const std::string chain :
       {"whole.nii undo.mat", "whole.nii other.mat", "whole.nii none.mat", "whole.nii whole.nii", "bump.nii nudge.mat"})
    EXPECT_TRUE(runs("compose " + chain + " -o out.nii")) << chain;
}

TEST_F(DoubleAlignment, ARecordFindsASmallAlignmentAndGoesWithIt) {
  save("fixed.nii", Texture().sample(grid, Affine{.offset = {-1, 0, 0}}));
  put("start.mat", Affine{.offset = {0.3, 0, 0}});
  ASSERT_TRUE(runs("register fixed.nii moving.nii --init start.mat -o f.nii --affine-out a.mat"));
  EXPECT_TRUE(refuses_pair("compose f.nii a.mat -o out.nii"));
  // Another program takes the alignment out, and keeps the header.
  ASSERT_TRUE(runs("invert a.mat -o undo.mat"));
  ASSERT_TRUE(runs("compose f.nii undo.mat -o warp.nii"));
  save("warp.nii",
       contents_of(folder / "f.nii").substr(0, voxels_at) + contents_of(folder / "warp.nii").substr(voxels_at));
  EXPECT_TRUE(runs("compose warp.nii a.mat -o out.nii"));
}

}  // namespace
}  // namespace voxflow
