#include "solver/guide/marks.h"

#include <algorithm>
#include <cmath>

namespace voxflow {

Volume mask_on(const Volume& mask, const Grid& grid) {
  const float* const values = mask.voxels().data();
  return nearest_marks(mask.grid, grid, [&](std::size_t at) { return std::isfinite(values[at]) ? values[at] : 0; });
}

Volume widened(const Volume& marks) {
  Volume wide = marks;
  float* const target = wide.writable().data();
  const float* const source = marks.voxels().data();
  const Size3& size = marks.grid.size;
  const std::array<std::size_t, 3> strides{1, std::size_t{1} * size[0], std::size_t{1} * size[0] * size[1]};
  for (std::size_t at = 0, end = marks.grid.voxels(); at < end; ++at) {
    if (source[at] == 0) continue;
    const auto offer = [&](std::size_t to) {
      if (source[to] == 0) target[to] = std::max(target[to], source[at]);
    };
    for (int axis = 0; axis < 3; ++axis) {
      const auto index = static_cast<int>(at / strides[axis] % size[axis]);
      if (index > 0) offer(at - strides[axis]);
      if (index + 1 < size[axis]) offer(at + strides[axis]);
    }
  }
  return wide;
}

StoredPlanes stored_marks(const SolverJob& job, const Volume& marks, const Grid& grid) {
  const Volume own = job.device.is_rehearsing() ? blank_image<Volume>(job.device, grid, 1)
                     : marks.grid == grid       ? marks
                                                : mask_on(marks, grid);
  return StoredPlanes::computed(job, grid.size, 1, Format::Float,
                                [&](const Box& box) { return upload_part(job.device, own, box); });
}

}  // namespace voxflow
