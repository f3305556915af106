#include "solver/stages.h"

#include "solver/assessment.h"
#include "solver/deform/deformable.h"
#include "solver/guide/guides.h"
#include "solver/options/choice.h"
#include "solver/pyramid/file_field.h"
#include "solver/pyramid/preparation.h"
#include "solver/pyramid/sharpness.h"
#include "solver/start/start.h"
#include "solver/terms/feature_term.h"
#include "solver/terms/intensity_terms.h"

namespace voxflow {

namespace {

/// All that follows the start.
Registration deform_and_measure(const SolverJob& job, const Pair& pair, const SolverGrids& grids, PreparedPair prepared,
                                const Start& start, Wanted wanted, const Observer& observer, StageClock& clock) {
  Registration result{.field = {}, .looseness = prepared.looseness, .options = job.options};
  Summary& summary = result.summary;
  summary.alignment = start.alignment;
  summary.start = start.evidence;
  const std::vector<Level> levels = plan_levels(pair, grids, job.options, summary.alignment);
  const Level& finest = levels.back();
  const Level file = plan_levels(pair, file_grids(pair), job.options).back();
  const Field* initial_field = std::get_if<Field>(&pair.start);

  match_sharpness(job, finest, summary.alignment, prepared.data);
  // Two people correlate poorly everywhere, so muting unlike windows would only weaken the data term.
  const bool mutes = !start.evidence || !start.evidence->is_two_people();
  for (std::size_t i = 0; const auto& [weight, sees_context] : prepared.uses)
    prepared.data[i++].term = intensity_term(job.options, weight, sees_context && mutes);
  if (job.options.features > 0 && job.options.deforms() && prepared.uses[0].weight > 0)
    prepared.data.push_back(
        feature_comparison(job, prepared.data[0], levels, summary.alignment, prepared.uses[0].weight));
  const Guides guides(job, pair);
  guides.add_to(prepared.data, levels);
  Deformation found =
      solve_levels(job, prepared.data, levels, summary.alignment, initial_field, observer, wanted.energies);
  const auto finish_on = [&](const Level& level) {
    guides.enforce(level, summary.alignment, found.field);
    if (!job.options.allow_folds) remove_folds(job, level, observer.warn, found.field);
  };
  finish_on(finest);
  clock.lap(&Seconds::solve);

  const Assessment assessment = assess(job, prepared.data[0], finest, found.field, summary.alignment);
  prepared.data.clear();
  clock.seconds.measure += clock.watch.lap();

  if (finest.fixed != file.fixed) {
    found.field = field_on_file(job, found.field, finest, file, summary.alignment, initial_field);
    finish_on(file);
  }

  // The warped image of a volume with missing voxels is left to complete_results().
  wanted.warped = wanted.warped && prepared.moving_is_complete;
  export_results(job, pair, file, found.field, wanted, clock, result);
  if (!job.device.is_rehearsing())
    conclude_assessment(assessment, job.options, initial_field != nullptr, observer.warn, summary);
  clock.seconds.measure += clock.watch.lap();

  summary.levels.reserve(levels.size());
  for (const Level& level : levels) summary.levels.push_back(level.fixed.size);
  summary.has_deformed = job.options.deforms();
  summary.blocks = found.blocks;
  summary.energies = std::move(found.energies);
  summary.half_storage = job.format == Format::Half;
  summary.seconds = clock.seconds;
  return result;
}

}  // namespace

Registration run_stages(const SolverJob& job, const Pair& pair, const Wanted& wanted, const Observer& observer,
                        StageClock& clock) {
  const bool is_rehearsal = job.device.is_rehearsing();
  clock.lap(&Seconds::transfer);
  // A plan allows for the files' grids, which are never the smaller.
  const SolverGrids grids = is_rehearsal ? file_grids(pair) : native_grids(pair, job.options);
  clock.lap(&Seconds::solve);
  PreparedPair prepared = prepare_pair(job, pair, grids, observer.warn, [&] { clock.lap(&Seconds::transfer); });
  clock.lap(&Seconds::solve);
  const Start start = find_start(job, pair, grids, prepared);
  clock.lap(&Seconds::affine);

  const auto finish = [&](const Options& options, PreparedPair images) {
    return deform_and_measure({job.device, options, job.format, job.is_resident}, pair, grids, std::move(images), start,
                              wanted, observer, clock);
  };
  if (!start.options.chooses) return finish(start.options, std::move(prepared));
  // Only a rehearsal leaves the choice open.
  for (const Options& options : possible_choices(start.options)) finish(options, prepared);
  return {};
}

}  // namespace voxflow
