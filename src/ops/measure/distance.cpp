#include "ops/measure/distance.h"

namespace voxflow {

void squared_distances(Device& device, const Planes& seeds, const Vec3& spacing, const Planes& squares) {
  for (int axis = 0; axis < 3; ++axis) {
    device.launch({"distance_along"}, seeds.size(),
                  {seeds.layout, axis, seeds.size()[axis], float(spacing[axis]), axis == 1 ? squares : seeds,
                   axis == 1 ? seeds : squares});
  }
}

}  // namespace voxflow
