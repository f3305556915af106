// What `voxflow strain` has for specimens and hearts.
#include <cstring>
#include <regex>
#include <sstream>

#include "cli/measure/measure_fixture.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class StrainMaps : public MeasureTest {
 protected:
  /// The values of an array in a VTK image.
  template <typename Number>
  static std::vector<Number> vtk_values(const std::string& file, const std::string& name) {
    const std::string header = file.substr(0, file.find("\n_"));
    std::smatch offset;
    if (!std::regex_search(header, offset, std::regex("Name=\"" + name + "\"[^>]*offset=\"([0-9]+)"))) return {};
    const char* const start = &file.at(header.size() + 2 + std::stoul(offset[1]));
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, start, sizeof bytes);
    std::vector<Number> values(bytes / sizeof(Number));
    std::memcpy(values.data(), start + sizeof bytes, bytes);
    return values;
  }
};

TEST_F(StrainMaps, ACrackReadsAsItsOpeningOverTheGaugeLength) {
  const Grid bar = centered_grid({4, 3, 40}, {3, 2, 0.5}, grid.direction);
  const Vec3 along = bar.direction.column(2);
  const PointMap crack = [&](const Vec3& point) { return point + (dot(point, along) > 0 ? 0.1 : 0) * along; };
  publish("field.nii", write_image, field_of(bar, crack), NiftiIntent{});
  printed({"strain", "field.nii", "--tensor", "small", "--gauge", "4.2", "--magnitude", "size.nii"});
  const std::vector<float> strain = voxels_of(load("size.nii"));
  for (const auto& [slice, share] : {std::pair{20, 1.0}, {22, 1.0}, {24, 0.35}, {25, 0.0}, {15, 0.35}})
    EXPECT_NEAR(strain[dense_index(bar.size, {1, 1, slice})], share * 0.1 / 4.2, 1e-6) << slice;

  const Outcome outcome = voxflow({"jacobian", "field.nii", "--gauge", "0.7", "-o", "j.nii"});
  EXPECT_THAT(outcome.err, HasSubstr("two voxels, or 1 mm"));
  EXPECT_TRUE(refuses({"jacobian", "field.nii", "--gauge", "3", "--smooth", "1", "-o", "k.nii"}, 2, {"--gauge"}));
}

TEST_F(StrainMaps, AVtkImageNamesEachMap) {
  const Affine stretch{{{Vec3(1.1, 0.04, 0.06), Vec3(0, 1.2, 0.1), Vec3(0, 0, 1.5)}}, {1, 2, 3}};
  save_field("field.nii", stretch);
  save_image("labels.nii", {grid, PixelType::int64}, [](const Voxel& at) { return at[0] < 2 ? huge_id : 0; });
  printed({"strain", "field.nii", "-o", "all.VTI", "--tensor", "small", "--labels", "labels.nii"});
  const std::string file = contents_of(folder / "all.VTI");
  EXPECT_THAT(file, HasSubstr("WholeExtent=\"0 11 0 9 0 7\""));
  EXPECT_THAT(file, testing::EndsWith("</VTKFile>\n"));

  const std::vector<float> tensors = vtk_values<float>(file, "strain");
  ASSERT_EQ(tensors.size(), 6 * grid.voxels());
  EXPECT_THAT(std::vector(tensors.end() - 6, tensors.end()),
              testing::Pointwise(testing::FloatNear(1e-5), {0.1F, 0.2F, 0.5F, 0.02F, 0.05F, 0.03F}));
  EXPECT_NEAR(vtk_values<float>(file, "jacobian").at(17), 1.1 * 1.2 * 1.5, 1e-5);
  EXPECT_NEAR(vtk_values<float>(file, "displacement").at(1), (stretch(grid.origin) - grid.origin)[1], 1e-5);
  EXPECT_GT(vtk_values<float>(file, "e1").at(0), vtk_values<float>(file, "e3").at(0));
  EXPECT_EQ(vtk_values<std::int64_t>(file, "label").at(1), huge_id);

  // The rows of the matrix follow each other, so the second number is the x of the second voxel axis.
  std::istringstream direction(file.substr(file.find("Direction=\"") + 11, 99));
  Vec3 row;
  direction >> row[0] >> row[1] >> row[2];
  EXPECT_LT(norm(row - grid.direction[0]), 1e-6);
}

TEST_F(StrainMaps, AHeartsStrainsDoNotCancelAroundItsRing) {
  const Grid slab = centered_grid({30, 30, 6}, {1, 1, 3}, grid.direction);
  const Vec3 along = slab.direction.column(2);
  const Vec3 centre = 1.5 * slab.direction.column(0);
  const auto outward = [&](const Vec3& point) { return point - centre - dot(point, along) * along; };
  // A ring of radius 10 narrows by a fifth, thickens by 30% and shortens by a tenth.
  const PointMap systole = [&](const Vec3& point) {
    const double radius = norm(outward(point));
    return centre + (8 + 1.3 * (radius - 10)) / radius * outward(point) + 0.9 * dot(point, along) * along;
  };
  publish("field.nii", write_image, field_of(slab, systole), NiftiIntent{});
  save_image("labels.nii", {slab}, [&](const Voxel& at) {
    const double radius = norm(outward(slab.index_to_world()(to_point(at))));
    return radius < 9 ? 3.0 : radius > 11 ? 0.0 : at[0] < 15 ? 1.0 : 2.0;
  });
  const Words words{"strain", "field.nii", "--labels", "labels.nii", "--myocardium"};
  const auto rows = figures(words + Words{"1,2", "--cylindrical", "about.nii"})["labels"];
  for (const int segment : {0, 1}) {
    EXPECT_NEAR(rows[segment]["radial_mean"], (1.3 * 1.3 - 1) / 2, 0.005);
    EXPECT_NEAR(rows[segment]["circumferential_mean"], (0.8 * 0.8 - 1) / 2, 0.005);
    EXPECT_NEAR(rows[segment]["longitudinal_mean"], (0.9 * 0.9 - 1) / 2, 0.001);
  }
  EXPECT_NEAR(voxels_of(load("about.nii"), 0)[dense_index(slab.size, {26, 14, 2})], 0.345, 0.005);

  EXPECT_TRUE(refuses(words + Words{"3"}, 3, {"labels.nii", "no ring"}));
  EXPECT_TRUE(refuses(words + Words{"4"}, 3, {"labels.nii", "no label 4"}));
  EXPECT_TRUE(refuses({"strain", "field.nii", "-o", "e.nii", "--myocardium", "2"}, 2, {"--labels"}));
  EXPECT_TRUE(refuses({"strain", "field.nii", "--cylindrical", "e.nii"}, 2, {"--myocardium"}));
}

}  // namespace
}  // namespace voxflow
