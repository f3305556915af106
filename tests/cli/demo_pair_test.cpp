// Accuracy on real scans: the lung CT pair in data/, with its landmarks.
#include <algorithm>

#include "cli/support/command_fixture.h"
#include "io/image/read.h"

namespace voxflow {
namespace {

class DemoPair : public CommandTest {
 protected:
  static std::string demo(const std::string& name) { return std::string(DEMO_FOLDER "/") + name; }

  double landmark_error(const Words& options) const {
    const Words arguments{"register", demo("fixed.mha"), demo("moving.mha"), "-o", "field.nii"};
    EXPECT_TRUE(succeeded(voxflow(arguments + options)));
    const Outcome scores = voxflow({"evaluate", "field.nii", "--fixed-points", demo("fixed.txt"), "--moving-points",
                                    demo("moving.txt"), "--coordinates", "lps", "--format", "json"});
    return nlohmann::json::parse(scores.out).at("after").at("landmark_error_mm");
  }

  /// The air that has tissue on both sides within its row.
  static Volume lungs_of(Volume ct) {
    const auto is_tissue = [](float hu) { return hu > -400; };
    const std::span<float> voxels = ct.writable();
    for (auto row = voxels.begin(); row != voxels.end(); row += ct.grid.size[0]) {
      const auto end = row + ct.grid.size[0];
      const auto first = std::find_if(row, end, is_tissue);
      const auto last = std::find_if(std::reverse_iterator(end), std::reverse_iterator(row), is_tissue).base();
      for (auto voxel = row; voxel != end; ++voxel)
        *voxel = voxel >= first && voxel < last && !is_tissue(*voxel) ? 1 : 0;
    }
    return ct;
  }

  /// The benchmark's target for this pair, in millimetres.
  static constexpr double target = 1.4;
};

TEST_F(DemoPair, MeetsItsTarget) { EXPECT_LT(landmark_error({}), target); }

TEST_F(DemoPair, StaysNearItWithALungMaskOnOneSide) {
  save("lungs.nii", lungs_of(read_volume(demo("fixed.mha"), {}, {})));
  EXPECT_LT(landmark_error({"--fixed-mask", "lungs.nii"}), 1.1 * target);
}

}  // namespace
}  // namespace voxflow
