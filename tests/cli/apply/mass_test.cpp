// `voxflow apply --preserve-mass`.
#include <numeric>

#include "cli/apply/chain_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class Mass : public Chains {
 protected:
  Mass() {
    put("squeeze.nii", field_of(grid, [](const Vec3& x) { return 1.2 * ripple({0.8, 0.8, 0.8}, 16)(x); }));
  }

  /// A blob in the middle, on a background.
  Volume blob(float background) const {
    Volume volume(grid);
    for_each_voxel(grid.size, [&](const Voxel& at) {
      const double radius = norm(grid.index_to_world()(to_point(at)));
      volume.writable()[dense_index(grid.size, at)] =
          background + (radius < 6 ? 250 * (1 + std::cos(radius * 0.52)) : 0);
    });
    return volume;
  }

  double mass_in(const std::string& name, double background = 0) const {
    const Image image = load(name);
    const std::vector<float> values = voxels_of(image);
    return (std::reduce(values.begin(), values.end(), 0.0) - background * values.size()) *
           determinant(image.grid.index_to_world().linear);
  }
};

TEST_F(Mass, StaysWhereTissueIsCompressedAndCountsFromAirInCt) {
  for (const float background : {0.0F, -1000.0F}) {
    save("density.nii", blob(background));
    const Outcome outcome = voxflow(words_of("apply squeeze.nii density.nii -o out.nii --preserve-mass"));
    EXPECT_EQ(outcome.err, "");
    EXPECT_NEAR(mass_in("out.nii", background) / mass_in("density.nii", background), 1, 0.005);
    EXPECT_EQ(voxels_of(load("out.nii"))[0], background);
  }
  ASSERT_TRUE(runs("apply squeeze.nii density.nii -o out.nii"));
  EXPECT_LT(mass_in("out.nii", -1000) / mass_in("density.nii", -1000), 0.7);
}

TEST_F(Mass, OfOneVoxelSurvivesACoarserGridAndAMirror) {
  const Image spot = allocate_image({grid, PixelType::uint8});
  spot.volume().set<std::uint8_t>(dense_index(grid.size, {10, 9, 8}), 200);
  put("spot.nii", spot);
  put("mirror.mat", Affine{Mat3::diagonal({-1, 1, 1})});
  save("coarse.nii", Volume(centered_grid({5, 5, 5}, {4, 3, 4})));
  ASSERT_TRUE(runs("apply mirror.mat spot.nii --reference coarse.nii -o out.nii --preserve-mass"));
  EXPECT_NEAR(mass_in("out.nii"), 200, 1e-2);
}

TEST_F(Mass, ThatLeavesTheGridIsOwnedUpTo) {
  save("density.nii", blob(0));
  put("far.nii", field_of(grid, Affine{.offset = {10, 0, 0}}));
  EXPECT_THAT(voxflow(words_of("apply far.nii density.nii -o out.nii --preserve-mass")).err,
              HasSubstr("the output has 50.0% of its mass"));
  EXPECT_TRUE(
      refuses(words_of("apply far.nii density.nii -o o.nii --preserve-mass --interpolation label"), 2, {"ids"}));
  EXPECT_TRUE(refuses(words_of("apply far.nii shift.nii -o o.nii --preserve-mass"), 3, {"shift.nii", "densities"}));
}

}  // namespace
}  // namespace voxflow
