#include "cli/measure/measure_fixture.h"

namespace voxflow {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Images that vary only along x, so that one row tells all.
class Values : public MeasureTest {
 protected:
  template <typename Value>
  void save_rows(const std::string& name, PixelType type, const std::vector<Value>& row) const {
    save_image(name, {{.size = {static_cast<int>(row.size()), 6, 6}}, type},
               [&](const Voxel& at) { return row[at[0]]; });
  }

  template <typename Value = double>
  std::vector<Value> written_row() const {
    const Image image = load("out.nii");
    std::vector<Value> row(image.grid.size[0]);
    const PixelType type = std::is_integral_v<Value> ? PixelType::int64 : PixelType::float64;
    copy_pixels(image.volume(), {reinterpret_cast<std::byte*>(row.data()), type}, row.size());
    return row;
  }

  Words shifting(const std::string& name, double shift) const {
    publish("shift.nii", write_image, field_of(load(name).grid, Affine{.offset = {shift, 0, 0}}), NiftiIntent{});
    return {"apply", "shift.nii", name, "-o", "out.nii"};
  }

  template <typename Value = double>
  std::vector<Value> shifted(const std::string& name, double shift, const Words& options = {}) const {
    printed(shifting(name, shift) + options);
    return written_row<Value>();
  }

  static auto all_close_to(const std::vector<double>& expected, double share) {
    std::vector<testing::Matcher<double>> each;
    each.reserve(expected.size());
    for (const double value : expected) each.push_back(testing::DoubleNear(value, share * std::abs(value)));
    return testing::ElementsAreArray(each);
  }

  const std::vector<double> padded_ct{-3024, -3024, 40, 40, 40, 40, -1000, -1000};
};

TEST_F(Values, PaddingIsNeitherBlendedNorTheFill) {
  save_rows("ct.nii", PixelType::int16, padded_ct);
  EXPECT_THAT(shifted("ct.nii", -1.25), ElementsAre(-1000, -1000, -1000, 40, 40, 40, 40, -740));
  EXPECT_THAT(shifted("ct.nii", -1.25, {"--interpolation", "nearest", "--fill", "7"}),
              ElementsAre(7, 7, 7, 40, 40, 40, 40, -1000));
  const std::vector<double> cubic = shifted("ct.nii", 0.75, {"--interpolation", "cubic"});
  EXPECT_EQ(cubic[0], -1000);
  EXPECT_NEAR(cubic[1], 40, 5);
}

TEST_F(Values, PaddingIsLeftOutOfAnAverageAndCounted) {
  save_rows("a.nii", PixelType::int16, padded_ct);
  save_rows<double>("b.nii", PixelType::int16, {-2048, 60, 60, 60, 60, 60, 60, 60});
  const Outcome outcome = voxflow({"average", "a.nii", "b.nii", "-o", "out.nii"});
  EXPECT_THAT(written_row(), ElementsAre(-1000, 60, 50, 50, 50, 50, -470, -470));
  EXPECT_THAT(outcome.err, HasSubstr("note: a.nii: 72 voxels are CT padding (-3024)"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("warning")));
}

TEST_F(Values, OnlyCtHasPadding) {
  for (const double plateau : {-2048, -3024, -5000}) {
    for (const std::vector<double>& row : {std::vector<double>{0, plateau, 1.5, -2, 3, 0, 0, 0},
                                           {-1000, plateau, -700, -400, 0, 400, 700, 1000},
                                           {0, plateau, 300, 900, 1200, 500, 0, 0}}) {
      save_rows("map.nii", PixelType::float32, row);
      EXPECT_EQ(read_volume(folder / "map.nii", {}, {}).padding, std::nullopt);
    }
  }
}

TEST_F(Values, TheFillIsTheBackground) {
  for (const auto& [row, background] : {std::pair{std::vector<double>{0, -4.5, 6, 2, 0, 0}, 0},
                                        {{12, 40, 60, 55, 30, 9}, 0},
                                        {{-1000, -1090, 40, 900, 40, -1000}, -1000},
                                        {{-125, -125, 40, 275, -125, -125}, -125}}) {
    save_rows("in.nii", PixelType::float32, row);
    EXPECT_EQ(shifted("in.nii", 1).back(), background);
  }
}

TEST_F(Values, DoublesBeyondFloatsAreInterpolated) {
  for (const double unit : {1e300, 1e-300}) {
    save_rows<double>("in.nii", PixelType::float64, {unit, 5 * unit, 3 * unit, 7 * unit});
    EXPECT_THAT(shifted("in.nii", 1.25), all_close_to({4.5 * unit, 4 * unit, 7 * unit, 0}, 1e-12));
    EXPECT_THAT(shifted("in.nii", 1, {"--interpolation", "cubic"}),
                all_close_to({5 * unit, 3 * unit, 7 * unit, 0}, 1e-5));
  }
  save_rows<double>("in.nii", PixelType::float64, {0, 1e-60, 0.5, 1e200});
  EXPECT_THAT(shifted("in.nii", 1), all_close_to({1e-60, 0.5, 1e200, 0}, 1e-12));
}

TEST_F(Values, LargeIntegersKeepTheirDigits) {
  save_rows<std::int64_t>("in.nii", PixelType::int64, {0, huge_id, huge_id + 4, 16'777'217});
  EXPECT_THAT(shifted<std::int64_t>("in.nii", 1), ElementsAre(huge_id, huge_id + 4, 16'777'217, 0));
  EXPECT_EQ(shifted<std::int64_t>("in.nii", 1.25)[0], huge_id + 1);
  const Words spline = shifting("in.nii", 1) + Words{"--interpolation", "cubic"};
  EXPECT_TRUE(refuses(spline, 2, {"would round"}));
  EXPECT_TRUE(refuses({"average", "in.nii", "-o", "mean.nii"}, 3, {"in.nii", "would be rounded"}));
}

TEST_F(Values, AnAverageKeepsWhatFloatsCannotHold) {
  save_rows<double>("a.nii", PixelType::float64, {1e300, 1e-300, 16'777'217, 1});
  save_rows<double>("b.nii", PixelType::float64, {3e300, 3e-300, 16'777'221, 2});
  printed({"average", "a.nii", "b.nii", "-o", "out.nii"});
  EXPECT_THAT(written_row(), all_close_to({2e300, 2e-300, 16'777'219, 1.5}, 1e-12));
  EXPECT_TRUE(refuses({"average", "a.nii", "--sum", "--weights", "1e10", "-o", "sum.nii"}, 3, {"64-bit"}));
}

TEST_F(Values, AFillIsExactOrRefused) {
  save_rows<double>("in.nii", PixelType::int32, {1, 2, 3, 4});
  EXPECT_EQ(shifted("in.nii", 1, {"--fill", "16777217"}).back(), 16'777'217);
  EXPECT_EQ(shifted("in.nii", 1, {"--fill", "1e300", "--type", "float64"}).back(), 1e300);
  const Words words = shifting("in.nii", 1);
  EXPECT_TRUE(refuses(words + Words{"--fill", "1e-60", "--type", "float32"}, 2, {"fill"}));
  EXPECT_TRUE(refuses(words + Words{"--fill", "9007199254740993", "--type", "int64"}, 2, {"fill"}));
}

TEST_F(Values, RegisterRefusesWhatFloatsWouldSpoil) {
  for (const std::vector<double>& row :
       {std::vector<double>{0, 1, 1e300, 2}, {0, 1e-300, 3e-300, 0}, {1e12, 1e12 + 1, 1e12 + 3, 1e12}}) {
    save_rows("in.nii", PixelType::float64, row);
    EXPECT_TRUE(refuses({"register", "in.nii", "in.nii", "-o", "field.nii"}, 3, {"in.nii", "32-bit floats"}));
  }
}

}  // namespace
}  // namespace voxflow
