#include "io/transform/transform_file.h"

#include "io/file_test.h"

namespace voxflow {
namespace {

std::string entry(const std::string& name, const std::string& parameters, const std::string& fixed = "10 -20 30") {
  return "#Transform\nTransform: " + name + "\nParameters: " + parameters + "\nFixedParameters: " + fixed + "\n";
}

std::string affine() { return entry("AffineTransform_double_3_3", "1 .4 -.3 .4 .8 -.1 .3 -.1 1 -.4 .2 0"); }
std::string euler() { return entry("Euler3DTransform_double_3_3", "-.1 .2 -.2 0 -.3 -.1"); }
std::string shift() { return entry("TranslationTransform_float_3_3", ".1 .2 .4", ""); }

class TransformFile : public FileTest {
 protected:
  void expect_moves_to(const std::string& content, const Vec3& expected) {
    EXPECT_LT(norm(read_transform(save("t", content))({1, 2, 3}) - expected), 1e-5) << content;
  }

  std::string refusal_of(const std::string& content) {
    std::string message = error_of([&] { read_transform(save("t", content)); });
    EXPECT_THAT(message, HasSubstr((folder / "t").string()));
    return message;
  }

  std::string written(const std::string& name, const Affine& map) {
    Outputs outputs({folder / name}, {});
    write_transform(outputs, folder / name, map);
    outputs.commit();
    return content_of(folder / name);
  }
};

// The expected points are those of ITK 5.4's TransformPoint.
TEST_F(TransformFile, EachKindMovesAPointAsInItk) {
  expect_moves_to(affine(), {17.5, -3.1, -1.9});
  expect_moves_to(replaced(affine(), "AffineTransform", "MatrixOffsetTransformBase"), {17.5, -3.1, -1.9});
  expect_moves_to(euler(), {-0.042408, 1.557641, 3.153157});
  expect_moves_to(entry("Euler3DTransform_double_3_3", "-.2 -.2 .2 -.2 0 .4", "10 -20 30 1"),
                  {3.940675, -4.660915, -1.605949});
  expect_moves_to(entry("VersorTransform_double_3_3", ".4 .2 0"), {-4.419814, 12.839627, 32.761856});
  expect_moves_to(entry("VersorRigid3DTransform_double_3_3", "-.2 -.3 .4 0 -.3 .1"), {11.280339, -16.86707, -5.685133});
  expect_moves_to(entry("Similarity3DTransform_double_3_3", ".2 .1 .3 -.4 0 0 .6"), {-6.485358, -8.415348, 21.462021});
  expect_moves_to(entry("ScaleVersor3DTransform_double_3_3", ".1 .3 .1 -.2 .3 0 1 1.2 .7"),
                  {-16.054001, 7.056233, 26.885302});
  expect_moves_to(entry("ScaleSkewVersor3DTransform_double_3_3", ".3 .1 .2 -.2 .2 -.2 .7 1.3 1.3 .3 0 -.2 -.4 .1 .2"),
                  {-4.088538, 25.744759, 17.310428});
  expect_moves_to(entry("ScaleTransform_double_3_3", "1.3 .8 .8"), {-1.7, -2.4, 8.4});
  expect_moves_to(shift(), {1.1, 2.2, 3.4});
  expect_moves_to(entry("IdentityTransform_double_3_3", "", ""), {1, 2, 3});
  expect_moves_to(entry("AffineTransform_double_2_2", ".7 0 .3 .9 .1 -.4", "10 -20"), {3.8, -3.3, 3});
  expect_moves_to(entry("Euler2DTransform_double_2_2", ".1 .3 .3", "10 -20"), {-0.851373, 1.291591, 3});
  expect_moves_to(entry("Similarity2DTransform_double_2_2", "1.3 .1 -.2 .2", "10 -20"), {-4.696784, 7.489068, 3});
  expect_moves_to("Transform: CompositeTransform_double_3_3\n" + affine() + euler() + shift(),
                  {16.42893, -3.675907, -1.618358});
}

TEST_F(TransformFile, TextAsEditorsSaveIt) {
  expect_moves_to(
      "\xEF\xBB\xBF#Insight Transform File V1.0\r\n\r\nTransform: TranslationTransform_double_3_3 \r\nParameters:\t+1  "
      "2e0 3",
      {2, 4, 6});
}

TEST_F(TransformFile, SinglePrecisionMatFilesAsAntsWritesThem) {
  const auto variable = [](const std::string& name, const std::vector<float>& values) {
    return bytes_of<int>({10, static_cast<int>(values.size()), 1, 0, static_cast<int>(name.size()) + 1}) + name + '\0' +
           bytes_of(values);
  };
  const std::string file =
      variable("AffineTransform_float_3_3", {2, 0, 0, 0, 1, 0, 0, 1, 1, 5, 6, 7}) + variable("fixed", {10, 0, 0});
  expect_moves_to(file, {-3, 8, 12});
  for (std::size_t size = 4; size < file.size(); ++size)
    EXPECT_THAT(refusal_of(file.substr(0, size)), HasSubstr("truncated"));
}

TEST_F(TransformFile, RefusesWhatItWouldMisread) {
  EXPECT_THAT(refusal_of(""), HasSubstr("no transform"));
  EXPECT_THAT(refusal_of("1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n"), HasSubstr("FSL"));
  EXPECT_THAT(refusal_of("MATLAB 5.0 MAT-file"), HasSubstr("SPM"));
  EXPECT_THAT(refusal_of(std::string("\xFF\xFE#\0I\0", 6)), HasSubstr("UTF-16"));
  EXPECT_THAT(refusal_of("(Transform \"EulerTransform\")"), HasSubstr("not an ITK transform"));
  EXPECT_THAT(refusal_of(entry("BSplineTransform_double_3_3", "0")), HasSubstr("BSplineTransform"));
  EXPECT_THAT(refusal_of(replaced(affine(), " .2 0", "")), HasSubstr("10 parameters, not 12"));
  EXPECT_THAT(refusal_of(replaced(affine(), "FixedP", "#")), HasSubstr("centre"));
  EXPECT_THAT(refusal_of(replaced(affine(), ".8", "0,8")), HasSubstr("0,8"));
  EXPECT_THAT(refusal_of(affine() + euler()), HasSubstr("no CompositeTransform"));
  EXPECT_THAT(refusal_of(entry("ScaleTransform_double_3_3", "1 0 1")), HasSubstr("singular"));
}

TEST_F(TransformFile, WrittenFilesReadBackExactly) {
  const Affine map{1.1 * Mat3::rotation({0.3, -1, 2}), {1.0 / 3, -200, 1e-7}};
  for (const char* name : {"a.mat", "a.TFM", "a.txt"}) {
    EXPECT_TRUE(is_transform_name(name));
    written(name, map);
    EXPECT_EQ(read_transform(folder / name), map);
  }
  EXPECT_EQ(written("shift.tfm", {{}, {1, 2, 3}}),
            "#Insight Transform File V1.0\n#Transform 0\nTransform: AffineTransform_double_3_3\n"
            "Parameters: 1 0 0 0 1 0 0 0 1 1 2 3\nFixedParameters: 0 0 0\n");
  EXPECT_FALSE(is_transform_name("field.nii.gz"));
  EXPECT_THAT(error_of([&] { written("a.h5", map); }), HasSubstr(".tfm"));
}

}  // namespace
}  // namespace voxflow
