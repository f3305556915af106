#include "solver/stages.h"

#include "solver/align/alignment.h"
#include "solver/assessment.h"
#include "solver/deform/deformable.h"
#include "solver/pyramid/file_field.h"
#include "solver/pyramid/preparation.h"
#include "solver/pyramid/sharpness.h"

namespace voxflow {

Registration run_stages(const SolverJob& job, const Pair& pair, Wanted wanted, const Observer& observer,
                        StageClock& clock) {
  Registration result{};
  Summary& summary = result.summary;
  const bool is_rehearsal = job.device.is_rehearsing();
  clock.lap(&Seconds::transfer);
  // A plan allows for the files' grids, which are never the smaller.
  const SolverGrids grids = is_rehearsal ? file_grids(pair) : native_grids(pair, job.options);
  clock.lap(&Seconds::solve);
  const std::vector<Level> levels = plan_levels(pair, grids, job.options);
  const Level& finest = levels.back();
  const Level file = plan_levels(pair, file_grids(pair), job.options).back();
  const Field* initial_field = std::get_if<Field>(&pair.start);

  PreparedPair prepared = prepare_pair(job, pair, grids, observer.warn, [&] { clock.lap(&Seconds::transfer); });
  result.looseness = prepared.looseness;
  clock.lap(&Seconds::solve);

  // Its course depends on the voxels, so a plan allows for it without a rehearsal.
  if (!is_rehearsal)
    summary.alignment = checked_alignment(pair, [&] { return find_alignment(job, grids, prepared.data[0], levels); });
  clock.lap(&Seconds::affine);

  match_sharpness(job, finest, summary.alignment, prepared.data);
  Deformation found =
      solve_levels(job, prepared.data, levels, summary.alignment, initial_field, observer, wanted.energies);
  if (!job.options.allow_folds) remove_folds(job, finest, observer.warn, found.field);
  clock.lap(&Seconds::solve);

  const Assessment assessment = assess(job, prepared.data[0], finest, found.field, summary.alignment);
  prepared.data.clear();
  clock.seconds.measure += clock.watch.lap();

  if (finest.fixed != file.fixed) {
    found.field = field_on_file(job, found.field, finest, file, summary.alignment, initial_field);
    if (!job.options.allow_folds) remove_folds(job, file, observer.warn, found.field);
  }

  // The warped image of a volume with missing voxels is left to complete_results().
  wanted.warped = wanted.warped && prepared.moving_is_complete;
  export_results(job, pair, file, found.field, wanted, clock, result);
  if (!is_rehearsal) conclude_assessment(assessment, job.options, initial_field != nullptr, observer.warn, summary);
  clock.seconds.measure += clock.watch.lap();

  summary.levels.reserve(levels.size());
  for (const Level& level : levels) summary.levels.push_back(level.fixed.size);
  summary.blocks = found.blocks;
  summary.energies = std::move(found.energies);
  summary.half_storage = job.format == Format::Half;
  summary.seconds = clock.seconds;
  return result;
}

}  // namespace voxflow
