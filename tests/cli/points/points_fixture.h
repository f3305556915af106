#pragma once

#include "cli/support/command_fixture.h"
#include "io/image/write.h"
#include "support/phantom.h"

namespace voxflow {

/// The field moves every point by 1, 2 and 3 mm along L, P and S.
class Points : public CommandTest {
 protected:
  Points() {
    Outputs outputs({folder / "shift.nii"}, {});
    write_image(outputs, folder / "shift.nii",
                field_of(centered_grid({4, 4, 4}, {50, 50, 50}), Affine{.offset = {1, 2, 3}}));
    outputs.commit();
  }

  Words moving(const std::string& text, const std::string& output, const Words& options) const {
    save("list", text);
    return Words{"points", "shift.nii", "list", "-o", output} + options;
  }

  std::string moved(const std::string& text, const std::string& output, const Words& options) const {
    EXPECT_TRUE(succeeded(voxflow(moving(text, output, options)))) << text;
    return contents_of(folder / output);
  }

  const Words from_fixed{"--from", "fixed"};
  const Words lps = from_fixed + Words{"--coordinates", "lps"};
};

}  // namespace voxflow
