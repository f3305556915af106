// `voxflow jacobian` and `voxflow strain`.
#include "io/image/itk/module/itk_compiler.h"
// ITK's headers come after that one.
#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>

#include "cli/measure/measure_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class DerivativeCommands : public MeasureTest {
 protected:
  DerivativeCommands() {
    save_field("field.nii", stretch);
    save_image("labels.nii", {grid, PixelType::int64}, [](const Voxel& at) {
      return at[0] < 2 ? huge_id : at[0] < 5 ? 3 : 0;
    });
  }

  std::vector<float> jacobian_with(const Words& options) const {
    printed(Words{"jacobian", "field.nii", "-o", "out.nii"} + options);
    return voxels_of(load("out.nii"));
  }

  const Affine stretch{{{Vec3(1.1, 0.04, 0.06), Vec3(0, 1.2, 0.1), Vec3(0, 0, 1.5)}}, {1, 2, 3}};
  const double growth = 1.1 * 1.2 * 1.5;
};

TEST_F(DerivativeCommands, JacobianWithAndWithoutTheAffinePart) {
  EXPECT_THAT(jacobian_with({}), all_near(growth));
  EXPECT_THAT(jacobian_with({"--log", "--smooth", "3"}), all_near(std::log(growth)));
  EXPECT_THAT(jacobian_with({"--remove-affine"}), all_near(1));
  publish("part.mat", write_transform, Affine{Mat3::diagonal({2, 1, 1})});
  EXPECT_THAT(jacobian_with({"--affine", "part.mat"}), all_near(growth / 2));
}

TEST_F(DerivativeCommands, AFoldHasNoLogarithm) {
  save_field("field.nii", Affine{Mat3::diagonal({-1, 1, 1})});
  const Outcome outcome =
      voxflow({"jacobian", "field.nii", "--log", "-o", "out.nii", "--labels", "labels.nii", "--format", "csv"});
  EXPECT_THAT(outcome.err, HasSubstr("not positive in 960 voxel(s)"));
  EXPECT_THAT(outcome.out, HasSubstr(",,,,\n"));
  EXPECT_THAT(voxels_of(load("out.nii")), all_near(NAN));
}

TEST_F(DerivativeCommands, TablesHaveARowForEachLabel) {
  const auto rows = figures({"jacobian", "field.nii", "--labels", "labels.nii"})["labels"];
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[0]["voxels"], 240);
  EXPECT_NEAR(rows[0]["volume_mm3"], 900, 1e-3);
  EXPECT_EQ(rows[1]["label"].get<std::int64_t>(), huge_id);
  EXPECT_NEAR(rows[1]["jacobian_mean"], growth, 1e-5);
  EXPECT_THAT(printed({"jacobian", "field.nii", "--labels", "labels.nii"}),
              testing::ContainsRegex("\n3 +240 +900.000. +1.9800 "));

  const auto small = figures({"strain", "field.nii", "--labels", "labels.nii", "--tensor", "small"})["labels"][0];
  EXPECT_NEAR(small["xz_mean"], 0.03, 1e-5);
  EXPECT_NEAR(small["yy_mean"], 0.2, 1e-5);
  EXPECT_EQ(printed({"strain", "field.nii", "--labels", "labels.nii", "--table", "t.CSV"}), "");
  EXPECT_THAT(contents_of(folder / "t.CSV"), testing::StartsWith("label,voxels,volume_mm3,magnitude_mean,"));
}

TEST_F(DerivativeCommands, ItkReadsTheTensorInItsOwnOrder) {
  const std::map<std::string, itk::ImageIOBase::Pointer> readers{
      {"e.nii.gz", itk::NiftiImageIO::New()}, {"e.nrrd", itk::NrrdImageIO::New()}, {"e.mha", itk::MetaImageIO::New()}};
  for (const auto& [name, reader] : readers) {
    printed({"strain", "field.nii", "-o", name, "--tensor", "small"});
    reader->SetFileName(folder / name);
    reader->ReadImageInformation();
    ASSERT_EQ(reader->GetNumberOfComponents(), 6);
    EXPECT_EQ(reader->GetPixelType() == itk::IOPixelEnum::SYMMETRICSECONDRANKTENSOR, name != "e.mha") << name;
    itk::ImageIORegion region(3);
    for (int axis = 0; axis < 3; ++axis) region.SetSize(axis, grid.size[axis]);
    reader->SetIORegion(region);
    std::vector<float> values(6 * grid.voxels());
    reader->Read(values.data());
    EXPECT_THAT(std::vector(values.end() - 6, values.end()),
                testing::Pointwise(testing::FloatNear(1e-5), {0.1F, 0.02F, 0.03F, 0.2F, 0.05F, 0.5F}))
        << name;
  }
}

TEST_F(DerivativeCommands, PrincipalStrainsAreFrames) {
  save_field("field.nii", Affine{Mat3::rotation({1, 0, 1}) * Mat3::diagonal({1, 0.8, 1.2})});
  printed({"strain", "field.nii", "--principal", "principal.nii", "--magnitude", "size.mha"});
  const Vec3 strains(0.22, 0, -0.18);
  for (int rank = 0; rank < 3; ++rank) EXPECT_THAT(voxels_of(load("principal.nii"), rank), all_near(strains[rank]));
  EXPECT_THAT(voxels_of(load("size.mha")), all_near(norm(strains)));
}

TEST_F(DerivativeCommands, Refusals) {
  publish("flat.mat", write_transform, Affine{Mat3::diagonal({1e-9, 1, 1})});
  save_image("far.nii", {{.size = {2, 2, 2}, .origin = {500, 0, 0}}}, [](const Voxel&) { return 1.0; });
  EXPECT_TRUE(refuses({"jacobian", "field.nii"}, 2, {"-o"}));
  EXPECT_TRUE(refuses({"strain", "field.nii", "-o", "e.nii", "--smooth", "nan"}, 2, {"--smooth"}));
  EXPECT_TRUE(refuses({"strain", "field.nii", "-o", "e.nii", "--table", "t.csv"}, 2, {"--labels"}));
  EXPECT_TRUE(refuses({"jacobian", "field.nii", "-o", "field.nii"}, 3, {"field.nii"}));
  EXPECT_TRUE(refuses({"jacobian", "fixed.nii", "-o", "j.nii"}, 3, {"fixed.nii"}));
  EXPECT_TRUE(refuses({"jacobian", "field.nii", "-o", "j.nii", "--affine", "flat.mat"}, 3, {"flat.mat"}));
  EXPECT_TRUE(
      refuses({"jacobian", "field.nii", "-o", "j.nii", "--labels", "fixed.nii"}, 3, {"fixed.nii", "not a label map"}));
  EXPECT_TRUE(refuses({"strain", "field.nii", "--labels", "far.nii"}, 3, {"far.nii", "only zeros"}));
}

}  // namespace
}  // namespace voxflow
