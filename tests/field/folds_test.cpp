#include "field/folds.h"

#include <gtest/gtest.h>

#include <cmath>

#include "reference/folds.h"
#include "support/configurations.h"
#include "support/device_images.h"

namespace voxflow {
namespace {

using ExactImage = reference::Image;
using reference::tabulate;

constexpr Size3 size{25, 19, 13};
constexpr Vec3 spacing{1, 1.3, 2};

Vec3 from_middle(const Voxel& voxel) { return Mat3::diagonal(spacing) * (to_point(voxel) - Grid{size}.center()); }

/// Pulls the voxels within about `radius` of the middle through it.
ExactImage pinch(double radius) {
  return tabulate(size, 3, [&](const Voxel& voxel, int component) {
    const Vec3 point = from_middle(voxel);
    return -3 * point[component] * std::exp(-dot(point, point) / (radius * radius));
  });
}

class Folds : public testing::TestWithParam<const char*> {
 protected:
  /// Expects that the field folds, and that it no longer does afterwards.
  FoldRepair expect_repair(ExactImage& field) {
    EXPECT_GT(reference::count_folds(field, Mat3::diagonal(spacing)), 0);
    const FoldRepair done = repair(field);
    EXPECT_EQ(reference::count_folds(field, Mat3::diagonal(spacing)), 0);
    return done;
  }

  FoldRepair repair(ExactImage& field) {
    const Planes planes = to_device(device, field);
    const FoldRepair done = repair_folds(device, planes, spacing);
    field = from_device(device, planes);
    return done;
  }

  Device& device = shared_device(configuration(GetParam()));
};

TEST_P(Folds, RepairLeavesASoundFieldAlone) {
  const ExactImage sound = noise_image(size, 3, -0.15, 0.15, 1);
  ExactImage field = sound;
  EXPECT_EQ(repair(field).passes, 0);
  EXPECT_EQ(field.values, sound.values);
}

TEST_P(Folds, RepairOfASpikeStaysNearIt) {
  const ExactImage sound = noise_image(size, 3, -0.15, 0.15, 1);
  ExactImage field = sound;
  field({4, 4, 4}, 0) = 3;
  EXPECT_EQ(expect_repair(field).shrunk_to, 1);
  int changed_far_away = 0;
  for_each_voxel(size, [&](const Voxel& voxel) {
    changed_far_away += norm(to_point(voxel) - Vec3(4, 4, 4)) > 4 && field.vector(voxel) != sound.vector(voxel);
  });
  EXPECT_EQ(changed_far_away, 0);
}

TEST_P(Folds, RepairClearsNoiseAndPinchesBySmoothing) {
  for (ExactImage field : {noise_image(size, 3, -4, 4, 2), noise_image({21, 17, 1}, 3, -4, 4, 3), pinch(3), pinch(5)}) {
    EXPECT_EQ(expect_repair(field).shrunk_to, 1);
  }
}

TEST_P(Folds, RepairShrinksWhatSmoothingCannotOpen) {
  ExactImage mirror = tabulate({61, 2, 2}, 3, [](const Voxel& voxel, int c) { return c == 0 ? -3.0 * voxel[0] : 0; });
  const FoldRepair done = expect_repair(mirror);
  EXPECT_LT(done.shrunk_to, 0.5);
  EXPECT_GT(done.shrunk_to, 0.25);
}

TEST_P(Folds, RepairGivesUpOnAFieldThatIsNotFinite) {
  ExactImage field = pinch(3);
  field({4, 4, 4}, 1) = NAN;
  EXPECT_EQ(repair(field).passes, 0);
}

TEST_P(Folds, RegularityMatchesTheReferenceOnAnObliqueGrid) {
  const Grid grid{size, spacing, {}, Mat3::rotation({0.2, 0.4, -0.3})};
  const Mat3 edges = grid.index_to_world().linear;
  const ExactImage field = noise_image(size, 3, -0.7, 0.7, 4);
  const Planes determinants = poisoned_planes(device, size, 1);
  const Regularity found = measure_regularity(device, to_device(device, field), grid, whole(size), determinants);
  const ExactImage central = reference::central_jacobian(field, edges);
  EXPECT_GT(found.folded_voxels, 0);
  EXPECT_EQ(found.folded_voxels, reference::count_folds(field, edges));
  EXPECT_NEAR(found.least_jacobian, std::ranges::min(central.values), 1e-5);
  EXPECT_NEAR(found.greatest_jacobian, std::ranges::max(central.values), 1e-5);
  EXPECT_NEAR(from_device(device, determinants).at({5, 6, 7}), central.at({5, 6, 7}), 1e-5);
}

INSTANTIATE_TEST_SUITE_P(, Folds, testing::Values("rows", "tiles"), [](const auto& test) { return test.param; });

}  // namespace
}  // namespace voxflow
