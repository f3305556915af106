#include "field/measure/long_axis.h"

#include <gtest/gtest.h>

#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

class Ventricle : public testing::Test {
 protected:
  /// An ellipsoid's shell, 2, around a cavity, 3, that ends at the base. It reaches `length` from there to the apex.
  Named<LabelMap> labels_on(const Grid& grid, double length) const {
    LabelMap labels{grid, {0, 2, 3}, {}};
    const Affine to_own = inverse(pose) * grid.index_to_world();
    for_each_voxel(grid.size, [&](const Voxel& voxel) {
      const Vec3 point = to_own(to_point(voxel));
      const double depth = point[2] + length / 2;
      const auto is_within = [&](double radius, double reach) {
        return depth > 0 && std::hypot(point[0] / radius, point[1] / radius, depth / reach) < 1;
      };
      labels.indices.push_back(is_within(22, length - 9) ? 2 : is_within(31, length) ? 1 : 0);
    });
    return {labels, "heart.nii"};
  }

  const Affine pose{Mat3::rotation({0.5, -0.3, 0.2}), {4, -3, 2}};
  const Vec3 along = pose.linear.column(2);
};

TEST_F(Ventricle, ShowsItsAxisWhateverItsLengthAndTheGrid) {
  // At 57 mm, the wall's voxels spread about equally in all directions.
  for (const double length : {40, 57, 85}) {
    for (const Grid& grid : {centered_grid({50, 50, 50}, {2.2, 2.2, 2.2}, Mat3::rotation({1, 2, 0})),
                             centered_grid({70, 70, 14}, {1.5, 1.5, 8}, Mat3::rotation({0.4, -0.2, 0}))}) {
      const LongAxis axis = long_axis_of(labels_on(grid, length), {2});
      EXPECT_GT(dot(axis.direction, along), std::cos(0.05)) << length;
      EXPECT_LT(norm(cross(axis.point - pose.offset, along)), 0.5) << length;
    }
  }
}

TEST_F(Ventricle, AShortAxisSliceHasItsNormal) {
  const LongAxis axis = long_axis_of(labels_on(centered_grid({60, 60, 1}, {1.5, 1.5, 10}, pose.linear), 70), {2});
  EXPECT_GT(dot(axis.direction, along), std::cos(0.01));
  EXPECT_LT(norm(cross(axis.point - pose.offset, along)), 0.5);
}

TEST_F(Ventricle, WhatIsNoRingShowsNone) {
  const Named<LabelMap> heart = labels_on(centered_grid({40, 40, 40}, {2.5, 2.5, 2.5}), 70);
  EXPECT_THROW(long_axis_of(heart, {3}), DataError);
  EXPECT_THROW(long_axis_of(heart, {2, 3}), DataError);
  EXPECT_THROW(long_axis_of(heart, {2, 7}), DataError);
  const Mat3 long_axis_view = pose.linear * Mat3::from_columns({0, 1, 0}, {0, 0, 1}, {1, 0, 0});
  EXPECT_THROW(long_axis_of(labels_on(centered_grid({60, 60, 1}, {1.5, 1.5, 8}, long_axis_view), 70), {2}), DataError);
  EXPECT_THROW(long_axis_of({{{}, {0, 2}, {1}}, "dot.nii"}, {2}), DataError);
}

}  // namespace
}  // namespace voxflow
