#include "cli/convert/convert_fixture.h"
#include "support/voxels.h"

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
  EXPECT_TRUE(refuses(conversion, 3, {"p_field.mha", "would be replaced"}));
  save("p.txt", contents_of(folder / "p.txt") + "(CompressResultImage \"true\")\n");
  EXPECT_TRUE(refuses(conversion, 3, {"p_field.mha", "would be replaced"}));
}

TEST_F(TransformixSideFile, IsKnownByTheChecksumInEditedParameters) {
  ASSERT_TRUE(succeeded(voxflow(conversion)));
  save("p.txt", "// Mine\n" + contents_of(folder / "p.txt"));
  save_pair(oblique, oblique, ripple({2, 1, 1}, 20));
  EXPECT_TRUE(succeeded(voxflow(conversion)));
  EXPECT_EQ(components_of(load_field("p_field.mha")), components_of(load_field()));
}

TEST_F(TransformixSideFile, WithoutAChecksumIsReplacedOnlyByTheSameField) {
  for (const bool is_same : {true, false}) {
    ASSERT_TRUE(succeeded(voxflow(conversion)));
    const std::string parameters = contents_of(folder / "p.txt");
    save("p.txt", parameters.substr(0, parameters.find("\n//")));
    if (!is_same) save_pair(oblique, oblique, ripple({2, 1, 1}, 20));
    EXPECT_EQ(voxflow(conversion).status, is_same ? 0 : 3);
  }
}

}  // namespace
}  // namespace voxflow
