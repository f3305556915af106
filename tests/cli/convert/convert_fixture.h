#pragma once

#include "cli/support/command_fixture.h"
#include "core/text/text.h"
#include "io/image/write.h"
#include "support/phantom.h"

namespace voxflow {

class ConvertTest : public CommandTest {
 protected:
  /// `line` holds the arguments, between single spaces.
  static Words convert(std::string_view line) {
    const std::vector<std::string_view> words = split(line, ' ');
    return Words{"convert"} + Words(words.begin(), words.end());
  }

  testing::AssertionResult converts(const std::string& line) const { return succeeded(voxflow(convert(line))); }

  void save_pair(const Grid& fixed, const Grid& moving, const PointMap& map) const {
    save("fixed.nii", Texture().sample(fixed));
    save("moving.nii", Texture().sample(moving));
    Outputs outputs({folder / "field.nii"}, {});
    write_image(outputs, folder / "field.nii", field_of(fixed, map));
    outputs.commit();
  }

  const std::string pair = " --fixed fixed.nii --moving moving.nii";
  const Grid oblique = centered_grid({7, 6, 5}, {1.1, 1.5, 2.4}, Mat3::rotation({0.3, -0.5, 0.4}));
  const PointMap waves = ripple({1, 2, -1.5}, 30);
  const Affine turn{1.1 * Mat3::rotation({0.2, 0.1, -0.3}), {4, -5, 6}};
};

}  // namespace voxflow
