#include "solver/assessment.h"

#include <fmt/core.h>

#include "core/text/spelling.h"
#include "ops/basic/reduce.h"
#include "solver/deform/level_walk.h"
#include "solver/pyramid/rescale.h"

namespace voxflow {
namespace {

/// In units.
constexpr double similarity_window = 4;
constexpr double similarity_noise = 0.01;
/// Registered pairs of one contrast reach 0.8 to 0.97. Noise lowers that too, but inverts few windows.
constexpr double poor_similarity = 0.75;
constexpr double most_inverted_share = 0.05;
constexpr double notable_loss = 0.01;

std::string remedy_for_loss(const Options& options, bool has_start) {
  if (options.align != Align::None) return "try " + setting("align", "none") + ", which keeps the headers' alignment";
  if (has_start) return "check that " + setting("init") + " takes fixed points to moving points";
  return "try " + setting("preset", "auto") + ", which looks for a start";
}

/// The trials look at coarse images, where noise has little say. Without them, only the headers' overlay can tell.
bool may_differ_in_contrast(const Summary& summary, const Similarity& before) {
  if (summary.start) return summary.start->has_inverted_contrast();
  const double inverted = (before.any_contrast - before.correlation) / 2;
  return inverted > most_inverted_share * before.any_contrast;
}

std::string advice_on_contrast(bool has_start, const Summary& summary) {
  const std::string multimodal = setting("preset", "multimodal");
  if (summary.start) return "the volumes differ in contrast; use " + multimodal;
  if (has_start) return "the volumes still look different; if their contrasts differ, use " + multimodal;
  return "the volumes still look different; if their contrasts differ or they start far apart, use " +
         setting("preset", "auto");
}

void warn_of_doubts(const Options& options, bool has_initial_field, const Warn& warn, const Summary& summary,
                    const Similarity& before) {
  if (!warn) return;
  const bool has_start = has_initial_field || summary.alignment != Affine{};
  if (options.warps.at(0) > 0 && options.residual != Residual::AnyContrast &&
      summary.similarity_after < poor_similarity && may_differ_in_contrast(summary, before)) {
    warn(advice_on_contrast(has_start, summary));
  }
  if (summary.similarity_after < summary.similarity_before - notable_loss) {
    warn(fmt::format("the result is less similar than the start ({:.3f} after {:.3f}); {}", summary.similarity_after,
                     summary.similarity_before, remedy_for_loss(options, has_start)));
  }
}

}  // namespace

Agreement& Agreement::operator+=(const Agreement& other) {
  similarity.weight += other.similarity.weight;
  const double share = similarity.weight > 0 ? other.similarity.weight / similarity.weight : 0;
  for (const auto kind : {&Similarity::correlation, &Similarity::any_contrast})
    similarity.*kind += share * (other.similarity.*kind - similarity.*kind);
  usable_voxels += other.usable_voxels;
  voxels += other.voxels;
  return *this;
}

Agreement measure_agreement(const SolverJob& job, const Comparison& images, const Level& level,
                            const StoredPlanes& field, const Affine& alignment) {
  Device& device = job.device;
  Agreement total;
  LevelWalk{job, level, {&images, 1}, alignment, field}.visit([&](const LevelTask& task, const Box&, const Box& core) {
    const Planes warped = task.warped(task.field, MaskContext::Dropped);
    const Windows windows(core.size, level.in_voxels(similarity_window));
    const Planes moments = local_moments(device, task.data[0].fixed.image, warped, windows);
    const Agreement own{local_similarity(device, moments, similarity_noise), reduce(device, warped, 1).sum,
                        static_cast<double>(core.voxels())};
    if (!device.is_rehearsing()) total += own;
  });
  return total;
}

Assessment assess(const SolverJob& job, const Comparison& images, const Level& level, const StoredPlanes& field,
                  const Affine& alignment) {
  // A moving volume with smaller voxels than the fixed one is reduced even on the finest level.
  const Comparison own = reduced(job, images, level);
  return {measure_agreement(job, own, level, field, alignment),
          measure_agreement(job, own, level, StoredPlanes::zero_field(job, level.fixed.size), {})};
}

void conclude_assessment(const Assessment& assessment, const Options& options, bool has_initial_field, const Warn& warn,
                         Summary& summary) {
  const auto& [after, before] = assessment;
  if (after.usable_voxels == 0)
    throw NoOverlap("no usable voxel of the fixed volume meets one of the moving volume; check the masks, or use " +
                    setting("align"));
  const auto kind = options.residual == Residual::AnyContrast ? &Similarity::any_contrast : &Similarity::correlation;
  summary.similarity_before = before.similarity.*kind;
  summary.similarity_after = after.similarity.*kind;
  summary.overlap = after.usable_voxels / after.voxels;
  warn_of_doubts(options, has_initial_field, warn, summary, before.similarity);
}

}  // namespace voxflow
