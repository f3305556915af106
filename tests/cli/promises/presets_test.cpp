// Each preset, with no option changed, recovers a known motion of the kind that it is for.
#include <cmath>

#include "cli/support/command_fixture.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

// Limits on the mean error over all voxels. The bend alone, which no alignment finds, is about 0.8 voxel.
/// What the solver's own tests ask wherever both volumes show the same values and the motion is smooth.
constexpr double tenth_of_a_voxel = 0.1;
/// Where the solver's model holds only roughly, a match must still lie in the right voxel.
constexpr double half_a_voxel = 0.5;

class ShippedPreset : public CommandTest {
 protected:
  double error_of(const std::string& preset, const PointMap& truth, const Volume& moving) const {
    save("fixed.nii", tissue.sample(fixed_grid, truth));
    save("moving.nii", moving);
    EXPECT_EQ(report_of({"--preset", preset}).at("folded_voxels"), 0);
    const double error = field_error(load_field(), truth).mean;
    RecordProperty(preset, std::to_string(error));
    return error;
  }

  /// Wide enough to hold the match of every fixed voxel.
  Volume wide_view() const { return tissue.sample(centered_grid({64, 64, 56})); }

  PointMap bent_and(const Affine& pose) const {
    return [this, pose](const Vec3& point) { return pose(bending(point)); };
  }

  const Texture tissue;
  const Grid fixed_grid = centered_grid({40, 44, 36});
  const PointMap bending = ripple({1.5, -1.2, 1}, 60);
  /// By 15 degrees and 5 voxels, as when a patient lies down anew.
  const Affine repositioned{Mat3::rotation({0.1, -0.15, 0.2}), {4, -3, 2}};
};

TEST_F(ShippedPreset, MotionFollowsTissueThatShiftsAndBends) {
  EXPECT_LT(error_of("motion", bent_and({.offset = {3, -2, 2}}), wide_view()), tenth_of_a_voxel);
}

// No field without folds or tears has the step at the boundary.
TEST_F(ShippedPreset, SlidingFollowsTwoHalvesThatPassEachOther) {
  const PointMap truth = [](const Vec3& point) { return point + Vec3(0, 0, point[0] < 0 ? 2 : -2); };
  EXPECT_LT(error_of("sliding", truth, wide_view()), half_a_voxel);
}

TEST_F(ShippedPreset, FollowupFindsANewPoseAndABend) {
  EXPECT_LT(error_of("followup", bent_and(repositioned), wide_view()), tenth_of_a_voxel);
}

TEST_F(ShippedPreset, SubjectsFindsOtherProportionsToo) {
  const Affine proportions{Mat3::diagonal({1.12, 0.9, 1.05})};
  EXPECT_LT(error_of("subjects", bent_and(repositioned * proportions), wide_view()), tenth_of_a_voxel);
}

// Dark and bright tissue both turn bright, so neither a scale nor a change of sign relates the contrasts.
TEST_F(ShippedPreset, MultimodalFindsANewPoseAndABendInAnotherContrast) {
  Volume moving = wide_view();
  for (float& value : moving.writable()) value = std::abs(value - 0.5F);
  EXPECT_LT(error_of("multimodal", bent_and(repositioned), moving), half_a_voxel);
  EXPECT_GT(error_of("followup", bent_and(repositioned), moving), 1);
}

TEST_F(ShippedPreset, MaterialFollowsAStrainAndABend) {
  EXPECT_LT(error_of("material", bent_and({Mat3::diagonal({1.02, 1.02, 0.95})}), wide_view()), tenth_of_a_voxel);
}

// Each volume is scaled by its own percentiles, so raw values are only nearly equal: that may cost a second tenth.
TEST_F(ShippedPreset, ClassicFollowsABend) {
  EXPECT_LT(error_of("classic", bending, tissue.sample(fixed_grid)), 2 * tenth_of_a_voxel);
}

}  // namespace
}  // namespace voxflow
