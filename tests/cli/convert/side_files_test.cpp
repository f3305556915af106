#include "cli/convert/convert_fixture.h"

namespace voxflow {
namespace {

class TransformixSideFile : public ConvertTest {
 protected:
  TransformixSideFile() { save_pair(oblique, oblique, waves); }

  const Words conversion = convert("field.nii --to transformix -o p.txt");
};

TEST_F(TransformixSideFile, OfTheUserIsKept) {
  save("p_field.mha", "mine");
  EXPECT_TRUE(refuses(conversion, 3, {"p_field.mha", "would be replaced"}));
  save("p.txt", "(Transform \"DeformationFieldTransform\")\n(DeformationFieldFileName \"p_field.mha\")\n");
  EXPECT_TRUE(refuses(conversion, 3, {"p_field.mha", "would be replaced"}));
}

TEST_F(TransformixSideFile, OfOurOwnIsReplacedUnlessItWasEdited) {
  ASSERT_TRUE(succeeded(voxflow(conversion)));
  const Outcome again = voxflow(conversion);
  EXPECT_TRUE(succeeded(again));
  EXPECT_THAT(again.err, testing::HasSubstr("p_field.mha: the field of the earlier p.txt is replaced"));
  save("p_field.mha", "edited");
  last_write_time(folder / "p_field.mha", last_write_time(folder / "p.txt") + std::chrono::seconds(1));
  EXPECT_TRUE(refuses(conversion, 3, {"p_field.mha", "would be replaced"}));
}

}  // namespace
}  // namespace voxflow
