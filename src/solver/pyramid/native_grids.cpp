#include "solver/pyramid/native_grids.h"

#include <algorithm>

#include "core/parallel.h"
#include "solver/pyramid/line_spectra.h"

namespace voxflow {
namespace {

/// With fewer, starting threads takes longer than the work.
constexpr std::size_t voxels_worth_threads = 1 << 20;

/// What one volume shows along one axis.
struct AxisDetail {
  LineSpectra spectra;
  double spacing = 1;
  double native_spacing = 1;
};

/// If the other volume is just as smooth without having been upsampled, the scene itself is smooth, and there is
/// precision to be had from all its voxels.
double spacing_to_solve_at(const AxisDetail& own, const AxisDetail& other) {
  if (other.native_spacing > other.spacing || other.native_spacing >= own.native_spacing) return own.native_spacing;
  if (other.spectra.has_detail_beyond(own.native_spacing / other.spacing)) return own.native_spacing;
  return std::max(own.spacing, other.native_spacing);
}

void respace(Grid& grid, int axis, double spacing) {
  const int steps = grid.size[axis] - 1;
  const auto fewer = static_cast<int>(std::lround(steps * grid.spacing[axis] / spacing));
  if (fewer == steps) return;
  grid.size[axis] = fewer + 1;
  grid.spacing[axis] *= static_cast<double>(steps) / fewer;
}

}  // namespace

SolverGrids file_grids(const Pair& pair) { return {canonical(pair.fixed.grid), canonical(pair.moving.grid)}; }

SolverGrids native_grids(const Pair& pair, const Options& options) {
  SolverGrids grids = file_grids(pair);
  // Another channel may hold finer detail than the first.
  if (!options.undo_upsampling || !pair.further_channels.empty()) return grids;
  const std::array volumes{CanonicalVoxels(pair.fixed), CanonicalVoxels(pair.moving)};
  std::array<AxisDetail, 6> details;
  const auto study = [&](std::size_t task) {
    const CanonicalVoxels& volume = volumes[task / 3];
    const auto axis = static_cast<int>(task % 3);
    AxisDetail& detail = details[task];
    detail.spectra = {volume, axis};
    detail.spacing = volume.grid().spacing[axis];
    detail.native_spacing = detail.spacing * detail.spectra.upsampling();
  };
  if (grids.fixed.voxels() + grids.moving.voxels() > voxels_worth_threads) {
    parallel_for(details.size(), study);
  } else {
    for (std::size_t task = 0; task < details.size(); ++task) study(task);
  }
  for (int axis = 0; axis < 3; ++axis) {
    respace(grids.fixed, axis, spacing_to_solve_at(details[axis], details[3 + axis]));
    respace(grids.moving, axis, spacing_to_solve_at(details[3 + axis], details[axis]));
  }
  return grids;
}

}  // namespace voxflow
