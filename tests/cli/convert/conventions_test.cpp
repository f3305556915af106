#include "io/transform/conventions.h"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "cli/convert/convert_fixture.h"
#include "io/image/read.h"
#include "io/transform/transform_file.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

/// The worked example of docs/conventions.md.
class WorkedExample : public ConvertTest {
 protected:
  WorkedExample() {
    save_pair({{10, 8, 6}, {1, 2, 3}, {}, Mat3::diagonal({-1, -1, 1})},
              {{12, 8, 6}, {2, 2, 2}, {-12, 0, 0}, Mat3::diagonal({1, -1, 1})}, Affine{{}, {2, -4, 3}});
  }

  /// The three floats that start at `first` and lie `stride` apart, among the last 10 · 8 · 6 · 3 of the file.
  Vec3 stored(const std::string& to, const std::string& name, std::size_t first, std::size_t stride) const {
    EXPECT_TRUE(converts("field.nii --to " + to + pair + " -o " + name));
    const std::string bytes = contents_of(folder / name);
    std::vector<float> values(1440);
    bytes.copy(reinterpret_cast<char*>(values.data()), 4 * values.size(), bytes.size() - 4 * values.size());
    return {values[first], values[first + stride], values[first + 2 * stride]};
  }

  Vec3 in_nifti(const std::string& to) const { return stored(to, "out.nii", 4 + 10 * (3 + 8 * 2), 480); }

  /// The rank, the five sizes and the intent code.
  std::vector<int> nifti_shape() const {
    const std::string bytes = contents_of(folder / "out.nii");
    std::array<short, 35> words{};
    std::memcpy(words.data(), bytes.data(), sizeof words);
    return {words[20], words[21], words[22], words[23], words[24], words[25], words[34]};
  }
};

TEST_F(WorkedExample, EachNiftiHoldsItsOwnNumbers) {
  using Shape = std::vector<int>;
  EXPECT_EQ(in_nifti("itk"), Vec3(2, -4, 3));
  EXPECT_EQ(in_nifti("slicer"), Vec3(-2, 4, 3));
  EXPECT_EQ(nifti_shape(), Shape({5, 10, 8, 6, 1, 3, 1006}));
  EXPECT_EQ(in_nifti("niftyreg-displacement"), Vec3(-2, 4, 3));
  EXPECT_EQ(in_nifti("niftyreg-deformation"), Vec3(2, 10, 9));
  EXPECT_EQ(nifti_shape(), Shape({5, 10, 8, 6, 1, 3, 1007}));
  EXPECT_EQ(in_nifti("fsl-absolute"), Vec3(10, 10, 9));
  // FSL would take its own intent, 2006, as relative.
  EXPECT_EQ(nifti_shape(), Shape({4, 10, 8, 6, 3, 1, 0}));
  EXPECT_EQ(in_nifti("fsl-relative"), Vec3(5, 4, 3));
  EXPECT_EQ(nifti_shape(), Shape({4, 10, 8, 6, 3, 1, 2006}));
  EXPECT_EQ(in_nifti("voxels-xyzc"), Vec3(1, 2, 2.5));
  EXPECT_EQ(nifti_shape(), Shape({4, 10, 8, 6, 3, 1, 0}));
}

TEST_F(WorkedExample, EachArrayHasItsOwnOrder) {
  constexpr std::size_t xyz = (4 * 8 + 3) * 6 + 2;
  constexpr std::size_t zyx = (2 * 8 + 3) * 10 + 4;
  EXPECT_EQ(stored("voxels-xyzc", "out.npy", 3 * xyz, 1), Vec3(1, 2, 2.5));
  EXPECT_EQ(stored("voxels-cxyz", "out.npy", xyz, 480), Vec3(1, 2, 2.5));
  EXPECT_EQ(stored("voxels-zyxc", "out.npy", 3 * zyx, 1), Vec3(2.5, 2, 1));
  EXPECT_EQ(stored("voxels-czyx", "out.npy", zyx, 480), Vec3(2.5, 2, 1));
  EXPECT_THAT(contents_of(folder / "out.npy"), HasSubstr("'fortran_order': False, 'shape': (3, 6, 8, 10)"));
}

TEST_F(WorkedExample, SlicersNrrdStaysInLpsAndIsMarkedAsATransform) {
  EXPECT_EQ(stored("slicer", "out.nrrd", 0, 1), Vec3(2, -4, 3));
  EXPECT_THAT(contents_of(folder / "out.nrrd"),
              HasSubstr("\ndisplacement field type:=resampling\nintent_code:=1006\n\n"));
}

TEST_F(WorkedExample, MatricesGoBothWays) {
  save("aladin.txt",
       "\xEF\xBB\xBF"
       "1 0 0 -2\r\n0\t1 0 4 \r\n0 0 1 3e0\r\n\r\n0 0 0 1");
  save("flirt.mat", "1 0 0 -5\n0 1 0 -4\n0 0 1 -3\n0 0 0 1\n");
  const Affine shift{{}, {2, -4, 3}};
  ASSERT_TRUE(converts("aladin.txt --from aladin -o a.tfm"));
  EXPECT_EQ(read_transform(folder / "a.tfm"), shift);
  ASSERT_TRUE(converts("flirt.mat --from flirt -o b.mat" + pair));
  EXPECT_EQ(read_transform(folder / "b.mat"), shift);
  ASSERT_TRUE(converts("a.tfm --to flirt -o c.mat" + pair));
  ASSERT_TRUE(converts("c.mat --from flirt --to aladin -o d.txt" + pair));
  ASSERT_TRUE(converts("d.txt --from aladin --fixed fixed.nii -o e.nii"));
  EXPECT_EQ(components_of(load_field("e.nii")), components_of(load_field()));
}

TEST_F(WorkedExample, TransformixGetsItsFieldByAFullNameAndInterpolatesItLinearly) {
  ASSERT_TRUE(converts("field.nii --to transformix -o p.txt"));
  EXPECT_EQ(components_of(load_field("p_field.mha")), components_of(load_field()));
  EXPECT_THAT(contents_of(folder / "p.txt"),
              testing::AllOf(HasSubstr('"' + canonical(folder / "p_field.mha").string() + '"'),
                             HasSubstr("(DeformationFieldInterpolationOrder 1)"), HasSubstr("(Spacing 1 2 3)")));
  EXPECT_TRUE(refuses(convert("p_field.mha --to transformix -o p.txt"), 3, {"p_field.mha"}));
  EXPECT_TRUE(refuses(convert("field.nii --to transformix -o p&q.txt"), 3, {"cannot read the '&'"}));
  EXPECT_TRUE(refuses(convert("p.txt -o back.nii"), 3, {"transformix -def all -tp p.txt"}));
}

class Conventions : public ConvertTest {
 protected:
  Conventions() {
    save_pair(oblique, centered_grid({9, 8, 4}, {2, 1, 3}, Mat3::rotation({1, 0, 2}) * Mat3::diagonal({1, -1, 1})),
              waves);
  }

  double error_in(const std::string& name) const { return field_error(load_field(name), waves).greatest; }

  void save_npy(const std::string& dictionary, const std::vector<double>& values) const {
    save("flow.npy", std::string("\x93NUMPY\2\0", 8) + static_cast<char>(dictionary.size()) + std::string(3, '\0') +
                         dictionary + std::string(reinterpret_cast<const char*>(values.data()), 8 * values.size()));
  }
};

TEST_F(Conventions, EachComesBackOnAnObliquePair) {
  for (const ConventionTraits& convention : conventions) {
    if (convention.stored == StoredAs::matrix || convention.name == "transformix") continue;
    const std::string file = convention.space == VectorSpace::voxels ? "theirs.npy" : "theirs.nii.gz";
    ASSERT_TRUE(converts(fmt::format("field.nii --to {} --moving moving.nii -o {}", convention.name, file)));
    const Outcome back = voxflow(convert(fmt::format("{} --from {}{} -o back.mha", file, convention.name, pair)));
    EXPECT_EQ(back.err, "");
    EXPECT_LT(error_in("back.mha"), 1e-5) << convention.name;
    if (convention.counts_voxels()) {
      EXPECT_THROW(load_field(file), DataError) << convention.name;
    } else {
      EXPECT_LT(error_in(file), 1e-5) << convention.name;
    }
  }
}

TEST_F(Conventions, TheAdvisedCommandWorksWhateverTheFileIsCalled) {
  ASSERT_TRUE(converts("field.nii --to fsl-relative --moving moving.nii -o warp.nii"));
  std::filesystem::rename(folder / "warp.nii", folder / "it's $HOME; a.nii");
  std::filesystem::rename(folder / "moving.nii", folder / "MOVING.nii");
  const std::string message = voxflow({"convert", "it's $HOME; a.nii", "-o", "never.nii"}).err;
  std::string line(split(message, '`').at(1));
  line.insert(line.find("MOVING") + 6, ".nii");
  ASSERT_TRUE(succeeded(voxflow({}, {"sh", "-c", "\"$0\"" + line.substr(line.find(' '))})));
  EXPECT_LT(error_in("converted.nii.gz"), 1e-5);
}

TEST_F(Conventions, AnArrayInNiftiTakesTheGridOfTheFixedImage) {
  ASSERT_TRUE(converts("field.nii --to voxels-xyzc --moving moving.nii -o flow.nii"));
  constexpr std::size_t form_codes_at = 252;
  save("flow.nii", contents_of(folder / "flow.nii").replace(form_codes_at, 4, 4, '\0'));
  EXPECT_EQ(voxflow(convert("flow.nii --from voxels-xyzc -o back.nii" + pair)).err, "");
  EXPECT_LT(error_in("back.nii"), 1e-5);
  EXPECT_TRUE(refuses(convert("flow.nii --from voxels-czyx -o x.nii" + pair), 3, {"(7, 6, 5, 3)", "(3, 5, 6, 7)"}));
  save("bare.nii", contents_of(folder / "moving.nii").replace(form_codes_at, 4, 4, '\0'));
  const Outcome bare = voxflow(convert("field.nii --to fsl-relative --moving bare.nii -o x.nii"));
  EXPECT_EQ(bare.status, 3);
  EXPECT_THAT(bare.err, HasSubstr("FSL and ITK place it differently"));
}

TEST_F(Conventions, NumpyArraysInFortranOrderWithABatchAxisOrInAPlane) {
  const Grid slice{{3, 2, 1}, {10, 100, 1}};
  save_pair(slice, slice, Affine{});
  const std::vector<double> values{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const std::string line = "flow.npy --from voxels-czyx -o back.nii" + pair;
  save_npy("{'descr': '<f8', 'fortran_order': True, 'shape': (1, 2, 2, 3), }", values);
  ASSERT_TRUE(converts(line));
  EXPECT_THAT(components_of(load_field("back.nii"))[0], testing::ElementsAre(10, 50, 90, 30, 70, 110));
  EXPECT_THAT(components_of(load_field("back.nii"))[1], testing::ElementsAre(0, 400, 800, 200, 600, 1000));
  EXPECT_THAT(components_of(load_field("back.nii"))[2], testing::Each(0));

  const std::string whole = contents_of(folder / "flow.npy");
  for (std::size_t size = 0; size < whole.size(); size += 7) {
    save("flow.npy", whole.substr(0, size));
    EXPECT_TRUE(refuses(convert(line), 3, {"flow.npy"})) << size;
  }
  save_npy("{'descr': '<f2', 'fortran_order': False, 'shape': (2, 2, 3), }", values);
  EXPECT_TRUE(refuses(convert(line), 3, {"float32"}));
  save_npy("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 2, 3), }", std::vector<double>(12, NAN));
  EXPECT_TRUE(refuses(convert(line), 3, {"NaN"}));
}

TEST_F(Conventions, TheUsersWordOverridesTheHeaderWithAWarning) {
  EXPECT_THAT(voxflow(convert("field.nii --from ras -o flipped.nii")).err, HasSubstr("its header says itk"));
  EXPECT_EQ(load_field("flipped.nii").plane(1)[9], -load_field().plane(1)[9]);
}

TEST_F(Conventions, NothingIsGuessed) {
  EXPECT_TRUE(refuses(convert("field.nii --to fsl-relative -o x.nii"), 2, {"--moving"}));
  EXPECT_TRUE(refuses(convert("a.npy --from voxels-cxyz --moving moving.nii -o x.nii"), 2, {"--fixed"}));
  EXPECT_TRUE(refuses(convert("field.nii --to fsl -o x.nii"), 2, {"fsl-relative, fsl-absolute"}));
  EXPECT_TRUE(refuses(convert("field.nii --to niftyreg-deformation -o x.mha"), 3, {".nii.gz"}));
  EXPECT_TRUE(refuses(convert("field.nii --to aladin -o x.txt"), 3, {"holds a field"}));
  EXPECT_TRUE(refuses(convert("field.nii --fixed moving.nii -o x.nii"), 3, {"not on the grid"}));
  EXPECT_TRUE(refuses(convert("field.nii --moving moving.nii -o moving.nii"), 3, {"moving.nii"}));
  save("m.txt", "1 0 0 2,5\n0 1 0 0\n0 0 1 0\n0 0 0 1\n");
  EXPECT_TRUE(refuses(convert("m.txt -o x.tfm"), 3, {"m.txt --from aladin", "m.txt --from flirt"}));
  EXPECT_TRUE(refuses(convert("m.txt --from aladin -o x.tfm"), 3, {"2,5"}));
}

}  // namespace
}  // namespace voxflow
