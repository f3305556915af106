#include "io/file_test.h"
#include "io/image/write.h"

namespace voxflow {
namespace {

class NiftiTwins : public FileTest {
 protected:
  std::string fault_of(const std::vector<std::string>& names) const {
    std::vector<fs::path> paths(names.begin(), names.end());
    for (fs::path& path : paths) path = folder / path;
    return error_of([&] { const Outputs outputs(paths, {}); });
  }

  auto names_both(const std::string& output, const std::string& twin) const {
    return HasSubstr((folder / output).string() + ": would lie beside " + (folder / twin).string() + ",");
  }
};

TEST_F(NiftiTwins, AreRefusedEitherWayRoundAndInUpperCase) {
  for (const auto& [output, twin] :
       {std::pair{"a.nii.gz", "a.nii"}, {"b.nii", "b.nii.gz"}, {"c.NII.GZ", "c.NII"}, {"d.NII", "d.NII.GZ"}}) {
    save(twin, "older");
    EXPECT_THAT(fault_of({output}), names_both(output, twin));
  }
  save("e.hdr", "older");
  save("e.img", "older");
  EXPECT_EQ(fault_of({"a.nii", "a.mha", "e.nii.gz"}), "no error");
}

TEST_F(NiftiTwins, AreRefusedAmongTheOutputsOfOneJobAndThroughLinks) {
  EXPECT_THAT(fault_of({"a.nii", "./a.nii.gz"}), names_both("./a.nii.gz", "a.nii"));
  save("store/b.nii", "older");
  fs::create_symlink("store/b.nii.gz", folder / "link.nii.gz");
  EXPECT_THAT(fault_of({"link.nii.gz"}), HasSubstr("store/b.nii,"));
}

TEST_F(NiftiTwins, AreRefusedIfOneAppearsDuringTheJob) {
  Outputs outputs({folder / "a.nii.gz"}, {});
  write_text(outputs, folder / "a.nii.gz", "newer");
  save("a.nii", "older");
  EXPECT_THAT(error_of([&] { outputs.commit(); }), names_both("a.nii.gz", "a.nii"));
  EXPECT_FALSE(fs::exists(folder / "a.nii.gz"));
}

}  // namespace
}  // namespace voxflow
