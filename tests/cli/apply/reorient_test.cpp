#include <cmath>
#include <numbers>

#include "cli/apply/chain_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class Reorient : public Chains {
 protected:
  using Values = std::vector<float>;

  Reorient() {
    // A stretch and a shear come before the rotation, and must not count.
    put("strain.mat", Affine{rotation * Mat3::from_columns({1.2, 0.1, 0}, {0.1, 0.9, 0.05}, {0, 0.05, 1})});
    save("target.nii", Texture().sample(target));
  }

  /// The same values in every voxel, as channels, or as frames if there is no intent.
  void put_uniform(const std::string& name, const Values& values, short intent,
                   PixelType type = PixelType::float32) const {
    ImageLayout layout{.grid = source, .type = type, .interleaved = false};
    (intent == 0 ? layout.frames : layout.channels) = static_cast<int>(values.size());
    const Image image = allocate_image(layout);
    for (int at = 0; at < std::ssize(values); ++at) {
      copy_pixels(pixels_of(Values(source.voxels(), values[at])), intent == 0 ? image.volume(at) : image.volume(0, at),
                  source.voxels());
    }
    put(name, image);
    if (name.ends_with(".nii")) poke(name, intent_code_at, intent);
  }

  /// One large voxel in RAS space.
  void put_nrrd(const std::string& kind, const Values& values, const std::string& lines = "") const {
    std::string text =
        "NRRD0005\ntype: float\nencoding: text\ndimension: 4\nspace: RAS\nsizes: " + std::to_string(values.size()) +
        " 1 1 1\nkinds: " + kind + " domain domain domain\nspace directions: none (99,0,0) (0,99,0) (0,0,99)\n" +
        lines + "\n";
    for (const float value : values) text += std::to_string(value) + " ";
    save("in.nrrd", text);
  }

  /// The values of the middle voxel, in the order of the file.
  Values stored(const std::string& name) const {
    const Image image = load(name);
    const std::size_t voxels = image.grid.voxels();
    const std::size_t count = image.values() / voxels;
    Values all(image.values());
    convert_to_floats({image.data.get(), image.type}, 1, 0, all);
    Values values(count);
    for (std::size_t at = 0; at < count; ++at)
      values[at] = name.ends_with(".nii") ? all[at * voxels + voxels / 2] : all[voxels / 2 * count + at];
    return values;
  }

  void expect_applied(const std::string& input, const std::string& output, const Values& expected,
                      const std::string& chain = "strain.mat") const {
    ASSERT_TRUE(runs("apply " + chain + " " + input + " --reference target.nii -o " + output));
    EXPECT_THAT(stored(output), testing::Pointwise(testing::FloatNear(1e-3), expected)) << input << " to " << output;
  }

  static Values along(const Mat3& axes, const Vec3& lps) {
    const Vec3 v = transpose(axes) * lps;
    return floats({v[0], v[1], v[2]});
  }
  /// `order` has the row and the column of each entry.
  static Values along(const Mat3& axes, const Mat3& lps, std::string_view order) {
    const Mat3 m = transpose(axes) * lps * axes;
    Values values;
    for (const std::string_view entry : split(order, ' '))
      values.push_back(static_cast<float>(m[entry[0] - 'x'][entry[1] - 'x']));
    return values;
  }
  static Values floats(const std::vector<double>& values) { return {values.begin(), values.end()}; }

  static constexpr std::string_view lower = "xx xy yy xz yz zz";
  static constexpr std::string_view upper = "xx xy xz yy yz zz";
  const Mat3 lps{};
  const Mat3 ras = Mat3::diagonal({-1, -1, 1});
  const Mat3 mirror = Mat3::diagonal({-1, 1, 1});
  const Grid source = centered_grid({9, 9, 9}, {2, 2.5, 3}, Mat3::rotation({0.4, -0.2, 0.7}));
  /// Left-handed.
  const Grid target = centered_grid({3, 5, 3}, {1, 1.5, 2}, Mat3::rotation({-0.3, 0.5, 0.1}) * mirror);
  const Mat3 rotation = Mat3::rotation({0.5, -0.8, 0.3});
  const Vec3 vector{1, 2, 3};
  const Mat3 tensor = Mat3::from_columns({9, 1, 2}, {1, 5, 3}, {2, 3, 7});
  const Vec3 turned_vector = transpose(rotation) * vector;
  const Mat3 turned_tensor = transpose(rotation) * tensor * rotation;
};

TEST_F(Reorient, NiftiTensorsCountAlongTheVoxelAxes) {
  put_uniform("in.nii", along(source.direction, tensor, lower), 1005);
  expect_applied("in.nii", "out.nii", along(target.direction, turned_tensor, lower));
  EXPECT_EQ(peek<short>("out.nii", intent_code_at), 1005);
  for (const char* name : {"out.nrrd", "out.mha"}) expect_applied("in.nii", name, along(lps, turned_tensor, upper));
  put_uniform("frames.nii", along(source.direction, tensor, lower), 0);
  poke<short>("frames.nii", intent_code_at, 1005);
  expect_applied("frames.nii", "out.nii", along(target.direction, turned_tensor, lower));
}

TEST_F(Reorient, NiftiVectorsCountInLpsOrRas) {
  put_uniform("itk.nii", along(lps, vector), 1007);
  expect_applied("itk.nii", "out.nii", along(lps, turned_vector));
  put_uniform("ras.nii", along(ras, vector), 1006);
  expect_applied("ras.nii", "out.nii", along(ras, turned_vector));
  EXPECT_EQ(peek<short>("out.nii", intent_code_at), 1006);
  expect_applied("ras.nii", "out.mha", along(lps, turned_vector));
  put("mirror.mat", Affine{mirror});
  expect_applied("itk.nii", "out.nii", {-1, 2, 3}, "mirror.mat");
}

TEST_F(Reorient, NrrdsCountAlongTheirMeasurementFrame) {
  const std::string frame = "measurement frame: (0,1,0) (0,0,1) (1,0,0)\n";
  const Mat3 axes = ras * Mat3::from_columns({0, 1, 0}, {0, 0, 1}, {1, 0, 0});
  put_nrrd("3D-symmetric-matrix", along(axes, tensor, upper), frame);
  expect_applied("in.nrrd", "out.nrrd", along(lps, turned_tensor, upper));
  const std::string_view full = "xx xy xz yx yy yz zx zy zz";
  put_nrrd("3D-matrix", along(axes, tensor, full), frame);
  expect_applied("in.nrrd", "out.nrrd", along(lps, turned_tensor, full));
  EXPECT_THAT(contents_of(folder / "out.nrrd"), HasSubstr("kinds: 3D-matrix"));
  const auto masked = [](Values values) {
    values.insert(values.begin(), 0.5);
    return values;
  };
  put_nrrd("3D-masked-symmetric-matrix", masked(along(ras, tensor, upper)));
  expect_applied("in.nrrd", "out.nrrd", masked(along(lps, turned_tensor, upper)));
  for (const char* kind : {"vector", "3-vector", "covariant-vector"}) {
    put_nrrd(kind, along(axes, vector), frame);
    expect_applied("in.nrrd", "out.nii", along(lps, turned_vector));
  }
}

TEST_F(Reorient, TheFlagSaysWhatTheFileDoesNot) {
  const Mat3 fsl = source.direction * mirror;
  put_uniform("in.nii", along(fsl, tensor, upper), 0);
  expect_applied("in.nii --quantity tensor-fsl", "out.nii", along(target.direction, turned_tensor, upper));
  put_uniform("in.nii", along(fsl, vector), 0);
  expect_applied("in.nii --quantity vector-fsl", "out.nii", along(target.direction, turned_vector));
  EXPECT_TRUE(
      refuses(words_of("apply shift.nii in.nii --quantity tensor-mrtrix -o out.nii"), 3, {"in.nii", "3 frame"}));
  const std::string_view diagonal_first = "xx yy zz xy xz yz";
  put_uniform("in.nii", along(ras, tensor, diagonal_first), 0);
  put("undo.mat", Affine{transpose(rotation)});
  for (const std::string name : {"out.nii", "out.mha", "out.nrrd"}) {
    // The second step has no flag, as the output says what it holds.
    ASSERT_TRUE(runs("apply strain.mat in.nii --quantity tensor-mrtrix --reference fixed.nii -o " + name));
    expect_applied(name, "back.nii", along(ras, tensor, diagonal_first), "undo.mat");
  }
}

TEST_F(Reorient, ColoursAndPlainChannelsStayAsTheyAre) {
  const Values colour{10, 20, 30};
  put_uniform("rgb.nii", colour, 1007, PixelType::uint8);
  put_uniform("floats.nii", colour, 1007);
  put_uniform("floats.mha", colour, 1007);
  put_uniform("frames.nii", colour, 0);
  put_nrrd("RGB-color", colour);
  for (const char* input :
       {"rgb.nii --type float32", "floats.nii --quantity scalars", "floats.mha", "frames.nii", "in.nrrd"}) {
    for (const char* name : {"out.nii", "out.nrrd"}) {
      ASSERT_TRUE(runs(std::string("apply strain.mat ") + input + " --reference fixed.nii -o " + name));
      expect_applied(name, "again.nii", colour);
    }
  }
}

TEST_F(Reorient, EachVoxelTurnsByTheWholeChainsRotationThere) {
  // A twist about z, which on the axis is a pure rotation.
  const auto twist = [](const Vec3& point) { return Mat3::rotation({0, 0, 0.1 * point[2] + 0.2}); };
  put("twist.nii", field_of(centered_grid({9, 9, 9}), [&](const Vec3& point) { return twist(point) * point; }));
  put_uniform("in.nii", along(lps, vector), 1007);
  put("rotation.mat", Affine{rotation});
  for (const double z : {-2.0, 3.0}) {
    // A single slice.
    save("target.nii", Texture().sample({.size = {3, 3, 1}, .origin = {-1, -1, z}}));
    expect_applied("in.nii", "out.nii", along(rotation * twist({0, 0, z}), vector), "twist.nii rotation.mat");
  }
}

TEST_F(Reorient, IntegersAreRoundedAfterTheTurnAndTheFillIsNotTurned) {
  put_uniform("in.nii", {100, 0, 0}, 1006, PixelType::int16);
  put("eighth.mat", Affine{Mat3::rotation({0, 0, std::numbers::pi / 4})});
  expect_applied("in.nii", "out.nii", {71, -71, 0}, "eighth.mat");
  save("wide.nii", Texture().sample(centered_grid({9, 3, 3}, {20, 1, 1})));
  ASSERT_TRUE(runs("apply eighth.mat in.nii --reference wide.nii --fill 7 -o out.nii"));
  for (int axis = 0; axis < 3; ++axis) EXPECT_EQ(voxels_of(load("out.nii"), 0, axis)[0], 7);
}

TEST_F(Reorient, AverageBringsTensorsToTheSameAxes) {
  put_uniform("in.nii", along(source.direction, tensor, lower), 1005);
  put_nrrd("3D-symmetric-matrix", along(ras, tensor, upper));
  ASSERT_TRUE(runs("average in.nii in.nrrd --reference target.nii -o out.nii"));
  EXPECT_THAT(stored("out.nii"), testing::Pointwise(testing::FloatNear(1e-3), along(target.direction, tensor, lower)));
  ASSERT_TRUE(runs("average in.nrrd in.nii --reference target.nii -o out.nrrd"));
  EXPECT_THAT(stored("out.nrrd"), testing::Pointwise(testing::FloatNear(1e-3), along(lps, tensor, upper)));
}

TEST_F(Reorient, StrainCountsInLpsOnAnyGrid) {
  put("stretch.nii", field_of(source, Affine{Mat3{} - 0.01 * tensor}));
  for (const std::string name : {"t.nii", "t.mha", "t.nrrd"}) {
    ASSERT_TRUE(runs("strain stretch.nii --tensor small -o " + name));
    expect_applied(name, "out.nii", along(lps, -0.01 * turned_tensor, lower));
  }
}

}  // namespace
}  // namespace voxflow
