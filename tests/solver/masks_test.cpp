#include "solver/registration.h"
#include "solver/scenes.h"
#include "support/messages.h"

namespace voxflow::scenes {
namespace {

constexpr Vec3 lesion_center{3, -2, 1};
constexpr double lesion_radius = 7;

double from_lesion(const Vec3& point) { return norm(point - lesion_center) - lesion_radius; }

Volume with_lesion(Volume volume, const std::function<double(const Vec3&)>& content) {
  const Volume lesion =
      painted(volume.grid, [&](const Vec3& point) { return from_lesion(point) < 0 ? content(point) : NAN; });
  for (std::size_t i = 0; i < volume.voxels().size(); ++i) {
    if (!std::isnan(lesion.voxels()[i])) volume.writable()[i] = lesion.voxels()[i];
  }
  return volume;
}

Volume mask_around_lesion(const Grid& grid, double margin) {
  return painted(grid, [&](const Vec3& point) { return from_lesion(point) < margin ? 0 : 255; });
}

double implant(const Vec3& /*point*/) { return 3000; }
double displaced_tissue(const Vec3& point) { return tissue(point + Vec3(-1.5, 2, -1.5)); }

class Masks : public testing::TestWithParam<Role> {
 protected:
  static Pair pair_with(const PointMap& truth, double (*content)(const Vec3&), const std::optional<Volume>& mask) {
    Pair pair = tissue_pair(truth);
    Volume& volume = GetParam() == Role::Fixed ? pair.fixed : pair.moving;
    volume = with_lesion(volume, content);
    (GetParam() == Role::Fixed ? pair.fixed_mask : pair.moving_mask) = mask;
    return pair;
  }
};

TEST_P(Masks, KeepALesionFromPullingTheField) {
  const Affine truth{.offset = {1.2, -0.8, 0.6}};
  const auto error_in_lesion = [&](const std::optional<Volume>& mask) {
    const Field field = solve(pair_with(truth, displaced_tissue, mask)).field;
    return mean_distance(box, map_of(field), truth, [](const Vec3& point) { return from_lesion(point) < 0; });
  };
  EXPECT_GT(noted("unmasked", error_in_lesion({})), 1);
  EXPECT_LT(noted("masked", error_in_lesion(mask_around_lesion(box, 0))), 0.15);
}

// An implant that reached the scaling of intensities would flatten all the tissue.
TEST_P(Masks, OnAnyGridHideTheirContentFromEveryStage) {
  const Affine pose{Mat3::rotation({0.05, -0.08, 0.1}), {3, -2, 1.5}};
  const Grid turned = centered_grid({40, 30, 34}, {1.5, 2, 1.7}, Mat3::rotation({2, 0.4, -1}));
  const Options options{.align = Align::Affine};
  for (const Volume& mask : {mask_around_lesion(box, 0), mask_around_lesion(turned, 1.6)}) {
    const Registration bright = solve(pair_with(pose, implant, mask), options);
    const Registration textured = solve(pair_with(pose, displaced_tissue, mask), options);
    EXPECT_EQ(bright.summary.alignment, textured.summary.alignment);
    EXPECT_EQ(field_error(bright.field, textured.field).greatest, 0);
    EXPECT_LT(noted("alignment", field_error(field_of(box, bright.summary.alignment), pose).mean), 0.2);
    EXPECT_LT(noted("field", field_error(bright.field, pose, 4).mean), 0.1);
  }
}

TEST_P(Masks, HideTheirContentInFurtherChannelsToo) {
  const auto field_with = [](double (*content)(const Vec3&)) {
    Pair pair = pair_with(bending, implant, mask_around_lesion(box, 0));
    const Pair second = pair_with(bending, content, {});
    pair.further_channels = {{second.fixed, second.moving}};
    return solve(pair).field;
  };
  EXPECT_EQ(field_error(field_with(implant), field_with(displaced_tissue)).greatest, 0);
}

TEST_P(Masks, ThatLeaveNothingAreRefused) {
  Grid elsewhere = box;
  elsewhere.origin[0] += 100;
  for (const Volume& mask : {mask_around_lesion(box, 100), mask_around_lesion(elsewhere, 0)}) {
    try {
      solve(pair_with(bending, implant, mask));
      ADD_FAILURE() << "nothing was thrown";
    } catch (const UnusableVolume& error) {
      EXPECT_EQ(error.role, GetParam());
      EXPECT_PRED2(mentions, error.what(), "mask");
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, Masks, testing::Values(Role::Fixed, Role::Moving),
                         [](const auto& test) { return test.param == Role::Fixed ? "fixed" : "moving"; });

TEST(TwoMasks, ThatNeverMeetAreRefused) {
  Pair pair = tissue_pair(bending);
  pair.fixed_mask = painted(box, [](const Vec3& point) { return point[0] < -10; });
  pair.moving_mask = painted(box, [](const Vec3& point) { return point[0] > 10; });
  EXPECT_PRED2(mentions, message_of<NoOverlap>([&] { solve(pair); }), "check the masks");
}

}  // namespace
}  // namespace voxflow::scenes
