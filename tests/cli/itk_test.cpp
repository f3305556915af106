#include "cli/itk_warp.h"
#include "cli/support/command_fixture.h"
#include "io/image/read.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using ItkTransform = CommandTest;

TEST_F(ItkTransform, ReproducesTheWarpedImageFromTheField) {
  constexpr float fill = -7;
  const Mat3 sagittal = Mat3::from_columns({0, -1, 0}, {0, 0, 1}, {1, 0, 0});
  const Grid fixed = centered_grid({27, 22, 13}, {1.1, 1.4, 2.3}, Mat3::rotation({0.3, -0.2, 0.4}) * sagittal);
  const Grid moving = centered_grid({25, 31, 18}, {1.5, 1.2, 1.9}, Mat3::rotation({-0.2, 0.3, 0.1}));
  const Texture texture(10);
  save("fixed.nii", texture.sample(fixed, ripple({1.5, -2, 1}, 40)));
  Volume far_away = texture.sample(moving);
  far_away.grid.origin = moving.origin + Vec3(40, -25, 60);
  save("moving.nii", far_away);

  for (const std::string field : {"field.nii", "packed.nii.gz", "field.mha", "field.nrrd"}) {
    SCOPED_TRACE(field);
    ASSERT_TRUE(succeeded(voxflow({"register", "fixed.nii", "moving.nii", "--align", "center", "-o", field, "--warped",
                                   "warped.nii", "--fill", std::to_string(fill)})));
    const std::vector<float> ours = voxels_of(read_volume(folder / "warped.nii", {}, {}));
    const std::vector<float> itks = warp_with_itk(folder / "fixed.nii", folder / "moving.nii", folder / field, fill);
    EXPECT_THAT(ours, testing::Pointwise(testing::FloatNear(1e-4F), itks));
    // Both the inside and the outside of the moving volume take part.
    const auto outside = static_cast<std::size_t>(std::ranges::count(ours, fill));
    EXPECT_GT(outside, 0);
    EXPECT_LT(outside, ours.size() / 3);
  }
}

}  // namespace
}  // namespace voxflow
