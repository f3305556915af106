#include <gmock/gmock.h>
#include <voxflow.h>

#include <cmath>
#include <fstream>

#include "support/phantom.h"
#include "support/scratch_folder.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::Each;
using testing::FloatNear;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Its first axis runs along the world's y, so a direction that is taken by columns shows.
const v1::Grid turned{{24, 20, 18}, {1, 1.2, 1.5}, {3, -2, 5}, {0, -1, 0, 1, 0, 0, 0, 0, 1}};
constexpr Vec3 shift{0.8, -0.5, 0.3};
constexpr std::size_t middle = 12 + 24 * (10 + 20 * 9);

v1::Volume shifted_by(const Vec3& offset) {
  const Grid grid{turned.size, {1, 1.2, 1.5}, {3, -2, 5}, Mat3::from_columns({0, 1, 0}, {-1, 0, 0}, {0, 0, 1})};
  return {turned, voxels_of(Texture(8).sample(grid, Affine{{}, offset}))};
}

v1::Field constant_field(const Vec3& vector) {
  v1::Field field{turned};
  for (int axis = 0; axis < 3; ++axis) field.components[axis].assign(voxel_count(turned.size), vector[axis]);
  return field;
}

TEST(Library, FindsAShiftInTheWorldAndItsInverse) {
  const v1::Registration result = v1::register_pair(
      shifted_by(shift), shifted_by({}), {.settings = {{"preset", "motion"}, {"warps", "8"}}, .inverse = true});
  EXPECT_EQ(result.field.grid.direction, turned.direction);
  const v1::Field inverse = result.inverse.value_or(constant_field({}));
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(result.field.components[axis][middle], shift[axis], 0.05);
    EXPECT_NEAR(inverse.components[axis][middle], -shift[axis], 0.05);
  }
  EXPECT_THAT(result.report, testing::ContainsRegex("\"warps\": \\[\\s*8\\s*\\]"));
}

TEST(Library, FindsItsHelperProcess) {
  const ScratchFolder folder;
  std::ofstream(folder / "four.vtk") << "# vtk DataFile Version 3.0\nfour\nASCII\nDATASET STRUCTURED_POINTS\n"
                                        "DIMENSIONS 2 2 1\nSPACING 1 1 1\nORIGIN 0 0 0\nPOINT_DATA 4\n"
                                        "SCALARS scalars float 1\nLOOKUP_TABLE default\n1 2 3 4\n";
  EXPECT_THAT(v1::read_volume(folder / "four.vtk").voxels, testing::ElementsAre(1, 2, 3, 4));
}

TEST(Library, WarpsAndMeasures) {
  const v1::Volume volume = shifted_by({});
  const v1::Volume warped = v1::warp(volume, constant_field({0, 2, 0}), {.fill = -7});
  EXPECT_NEAR(warped.voxels[middle], volume.voxels[middle + 2], 1e-5);
  EXPECT_EQ(warped.voxels.back(), -7);
  EXPECT_THAT(v1::jacobian(constant_field(shift)).voxels, Each(FloatNear(1, 1e-5)));

  std::vector<std::string> warnings;
  v1::warp(volume, constant_field({500, 0, 0}), {},
           {.warn = [&](const std::string& text) { warnings.push_back(text); }});
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("outside")));
}

TEST(Library, ReadsWhatItWrote) {
  const ScratchFolder folder;
  v1::write_volume(folder / "volume.mha", shifted_by({}));
  v1::write_field(folder / "field.nrrd", constant_field(shift));
  const v1::Volume volume = v1::read_volume(folder / "volume.mha");
  EXPECT_EQ(volume.voxels, shifted_by({}).voxels);
  EXPECT_EQ(volume.grid.direction, turned.direction);
  EXPECT_EQ(v1::read_field(folder / "field.nrrd").components, constant_field(shift).components);
}

TEST(Library, KeepsAFilesPaddingAndTakesItForMissing) {
  const auto padded_with = [](float value) {
    v1::Volume volume = shifted_by(shift);
    std::fill_n(volume.voxels.begin(), 1000, value);
    return volume;
  };
  const ScratchFolder folder;
  v1::Volume ct = padded_with(-2000);
  std::fill_n(ct.voxels.rbegin(), 1000, -1000);
  v1::write_volume(folder / "ct.mha", ct);
  EXPECT_EQ(v1::read_volume(folder / "ct.mha").padding, -2000);
  v1::Volume declared = padded_with(-5);
  declared.padding = -5;
  EXPECT_EQ(v1::register_pair(declared, shifted_by({})).field.components,
            v1::register_pair(padded_with(NAN), shifted_by({})).field.components);
}

TEST(Library, WarpsPaddingIntoAirAndSaysSo) {
  const v1::Grid row{.size = {6, 1, 1}};
  const v1::Field field{row, {std::vector(6, -1.25F), std::vector(6, 0.0F), std::vector(6, 0.0F)}};
  std::string said;
  const v1::Volume warped = v1::warp({row, {-3024, 40, 40, 40, -1000, -1000}}, field, {},
                                     {.note = [&](const std::string& note) { said = note; }});
  EXPECT_EQ(warped.voxels, (std::vector<float>{-1000, -1000, 40, 40, 40, -740}));
  EXPECT_EQ(said, "1 voxels are CT padding (-3024) and count as missing");
}

TEST(Library, ReportsTheVerdict) {
  EXPECT_THAT(v1::register_pair(shifted_by({}), shifted_by(shift)).report,
              testing::ContainsRegex(R"("grade": *"good")"));
}

TEST(Library, ThrowsItsOwnErrors) {
  const v1::Volume good = shifted_by({});
  v1::Volume bad = good;
  bad.voxels.pop_back();
  EXPECT_THAT([&] { v1::register_pair(good, bad); },
              ThrowsMessage<v1::DataError>("moving: it has 8639 values for 24x20x18 voxels"));
  EXPECT_THAT([&] { v1::register_pair({}, good); }, ThrowsMessage<v1::DataError>("fixed: it has no voxels"));
  EXPECT_THAT([&] { v1::jacobian(constant_field({NAN, 0, 0})); }, ThrowsMessage<v1::DataError>(HasSubstr("finite")));
  const v1::RegisterOptions negative{.settings = {{"lambda", "-1"}}};
  EXPECT_THAT([&] { v1::register_pair(good, good, negative); }, ThrowsMessage<v1::UsageError>(HasSubstr("lambda")));
  EXPECT_THAT([&] { v1::register_pair(good, good, {}, {"abacus"}); },
              ThrowsMessage<v1::DeviceError>(HasSubstr("abacus")));
  EXPECT_THAT([&] { v1::register_pair(good, good, {}, {.max_memory = 1000}); },
              ThrowsMessage<v1::DeviceError>(HasSubstr(", and max_memory allows")));
}

TEST(Library, TakesAnyKeyOfAConfigFile) {
  const v1::RegisterOptions options{.settings = {{"format_version", "1"}, {"huber-tv", "0.125"}}};
  EXPECT_THAT(v1::register_pair(shifted_by({}), shifted_by(shift), options).report, HasSubstr(R"("huber_tv": 0.125)"));
}

}  // namespace
}  // namespace voxflow
