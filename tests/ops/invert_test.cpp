#include "ops/kernel_fixture.h"
#include "ops/warp.h"
#include "reference/sampling.h"

namespace voxflow {
namespace {

TEST_P(FloatKernel, Invert) {
  const Size3 field_size{12, 7, 5};
  // A contraction despite its roughness, so that the plain iteration below finds the only solution.
  const ExactImage field = reference::mix(1, noise(field_size, 3, -0.1, 0.1), 1, ExactImage(field_size, 3, 1.5));
  const Affine to_field{Mat3::diagonal({0.5, 0.7, 0.6}) * Mat3::rotation({0.1, -0.2, 0.15}), {0.4, 1.3, -0.5}};
  ExactImage expected(size, 3);
  for_each_voxel(size, [&](const Voxel& voxel) {
    const Vec3 goal = to_field(to_point(voxel));
    for (int step = 0; step < 20; ++step) {
      const Vec3 position = goal + expected.vector(voxel);
      for (int axis = 0; axis < 3; ++axis)
        expected(voxel, axis) = -reference::trilinear(field, position, axis) / spacing[axis];
    }
  });
  const Planes found = float_output(3);
  invert(device, floats(field), spacing, to_field, found);
  EXPECT_TRUE(agrees(found, expected, 2e-4));
}

}  // namespace
}  // namespace voxflow
