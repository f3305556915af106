#include <hdf5.h>

#include "cli/convert/convert_fixture.h"
#include "io/transform/chain_file.h"
#include "io/transform/itk_transforms.h"
#include "io/transform/transform_file.h"
#include "support/full_run.h"

namespace voxflow {
namespace {

class Composite : public ConvertTest {
 protected:
  /// As ITK lays the file out, with the parts in ITK's order: the last acts first.
  void save_hdf5(std::vector<ItkTransform> parts, const std::string& spelling = "Transform") const {
    parts.insert(parts.begin(), {"CompositeTransform_double_3_3"});
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
    const hid_t file = H5Fcreate((folder / "t.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
    const hid_t with_groups = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(with_groups, 1);
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, H5T_VARIABLE);
    for (std::size_t at = 0; at < parts.size(); ++at) {
      const auto add = [&](const std::string& name, hid_t type, hsize_t count, const void* values) {
        const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
        if (count > 100 && H5Pset_chunk(layout, 1, &count) >= 0) H5Pset_deflate(layout, 5);
        const hid_t dataset = H5Dcreate2(file, ("TransformGroup/" + std::to_string(at) + "/" + name).c_str(), type,
                                         H5Screate_simple(1, &count, nullptr), with_groups, layout, H5P_DEFAULT);
        EXPECT_GE(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), 0);
      };
      const char* const name = parts[at].name.c_str();
      add("TransformType", text, 1, &name);
      if (at == 0) continue;
      add(spelling + "Parameters", H5T_NATIVE_DOUBLE, parts[at].parameters.size(), parts[at].parameters.data());
      add(spelling + "FixedParameters", H5T_NATIVE_DOUBLE, parts[at].fixed.size(), parts[at].fixed.data());
    }
    H5Fclose(file);
    H5close();
  }

  ItkTransform warp() const {
    ItkTransform transform{"DisplacementFieldTransform_double_3_3"};
    const Field field = field_of(oblique, waves);
    for (std::size_t voxel = 0; voxel < oblique.voxels(); ++voxel) {
      for (const std::span<const float> component : field.components())
        transform.parameters.push_back(component[voxel]);
    }
    const Mat3& rows = oblique.direction;
    for (const Vec3& triple : {Vec3(7, 6, 5), oblique.origin, oblique.spacing, rows[0], rows[1], rows[2]}) {
      transform.fixed.insert(transform.fixed.end(), triple.values.begin(), triple.values.end());
    }
    return transform;
  }
};

TEST_F(Composite, OfAntsIsAWarpAndThenAnAffine) {
  for (const char* spelling : {"Transform", "Tranform"}) {
    save_hdf5({to_itk(turn), warp()}, spelling);
    const Chain chain = read_chain({folder / "t.h5"}, {});
    ASSERT_EQ(chain.size(), 2);
    EXPECT_LT(field_error(std::get<Field>(chain[0]), waves).greatest, 1e-6);
    EXPECT_EQ(std::get<Affine>(chain[1]), turn);
    ASSERT_TRUE(converts("t.h5 -o one.mha"));
    EXPECT_LT(field_error(load_field("one.mha"), [&](const Vec3& x) { return turn(waves(x)); }).greatest, 1e-5);
  }
}

TEST_F(Composite, OfLinearPartsIsOneAffine) {
  const Affine shift{{}, {1, 2, 3}};
  save_hdf5({to_itk(turn), to_itk(shift)});
  ASSERT_TRUE(converts("t.h5 -o one.tfm"));
  EXPECT_EQ(read_transform(folder / "one.tfm"), turn * shift);
  EXPECT_TRUE(refuses(convert("t.h5 -o one.nii"), 2, {"--fixed"}));
}

TEST_F(Composite, RefusesWhatItWouldMisread) {
  const Words line = convert("t.h5 -o one.nii");
  ItkTransform part = warp();
  save_hdf5({part, to_itk(turn)});
  EXPECT_TRUE(refuses(line, 3, {"voxflow compose t.h5"}));
  part.parameters.pop_back();
  save_hdf5({part});
  EXPECT_TRUE(refuses(line, 3, {"629 parameters, not 630"}));
  part.name = "Inverse" + part.name;
  save_hdf5({part});
  EXPECT_TRUE(refuses(line, 3, {"InverseDisplacementFieldTransform"}));
}

TEST_F(Composite, ADamagedFileGivesAnErrorAndNeverACrash) {
  save_hdf5({to_itk(turn), warp()});
  const std::string whole = contents_of(folder / "t.h5");
  int refusals = 0;
  for (std::size_t at = 0; at < whole.size(); at += is_full_run() ? 509 : 1021) {
    save("t.h5", whole.substr(0, at));
    EXPECT_TRUE(refuses(convert("t.h5 -o /dev/null"), 3, {"t.h5"})) << at;
    save("t.h5", std::string(whole).replace(at, 64, 64, '\xFE'));
    const Outcome outcome = voxflow(convert("t.h5 -o /dev/null"));
    EXPECT_THAT(outcome.status, testing::AnyOf(0, 3)) << at << outcome;
    refusals += outcome.status == 3 ? 1 : 0;
  }
  EXPECT_GT(refusals, 5);
}

}  // namespace
}  // namespace voxflow
