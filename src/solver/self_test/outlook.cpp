#include "solver/self_test/outlook.h"

#include "ops/image/histogram.h"
#include "solver/memory/memory_plan.h"
#include "solver/start/start.h"
#include "solver/start/trial.h"

namespace voxflow {
namespace {

void rehearse_start(const SolverJob& job, const Grid& grid) {
  const MaskedImage image{job.device.lease(grid.size, 1, job.format), {}};
  measure_mass(job.device, image);
  const Vec3 size(grid.size[0], grid.size[1], grid.size[2]);
  const AlignedVolume volume{image, {grid, {.center = 0.5 * size, .deviation = size}}, 1};
  TrialSolver trials(job, {volume}, {volume});
  const Trial trial = trials.run({}, Blanks::Shown);
  trials.agreement(trial, Blanks::Shown);
  trials.similarity(trial);
  trials.field_of(trial);
  PoseScorer scorer(job.device, volume, volume);
  scorer.enter_level(0);
  scorer.score(std::array{Affine{}}, PoseScorer::Gradient::With);
}

}  // namespace

void rehearse_kernels(Device& device, const Size3& size, const Options& options, const Wanted& wanted) {
  const Grid grid{size};
  plan_memory(device, {.fixed = grid, .moving = grid, .has_missing_voxels = false}, options, wanted);
  Rehearsal::plan(device, [&] {
    quantiles(device, device.lease(size, 1), 0, 1);
    if (needs_trials(options))
      rehearse_start({device, options, storage_for(options.precision, device.info()), true}, grid);
  });
}

}  // namespace voxflow
