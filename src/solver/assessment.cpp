#include "solver/assessment.h"

#include <fmt/core.h>

#include "ops/basic/reduce.h"

namespace voxflow {
namespace {

constexpr double similarity_noise = 0.01;
/// Registered pairs of one contrast reach 0.8 to 0.97. Noise lowers that too, but inverts few windows.
constexpr double poor_similarity = 0.75;
constexpr double most_inverted_share = 0.05;
constexpr double notable_loss = 0.01;

const char* remedy_for_loss(const Options& options, bool has_initial_field, const Summary& summary) {
  if (options.align != Align::None) return "try --preset motion, which keeps the headers' alignment";
  if (has_initial_field || summary.alignment != Affine{})
    return "check that --init takes fixed points to moving points";
  return "try --preset followup, which aligns first";
}

void warn_of_doubts(const Options& options, bool has_initial_field, const Warn& warn, const Summary& summary,
                    const Similarity& before) {
  if (!warn) return;
  const double inverted = (before.any_contrast - before.correlation) / 2;
  const bool has_deformed = options.warps.at(0) > 0;
  if (has_deformed && options.residual != Residual::AnyContrast && summary.similarity_after < poor_similarity &&
      inverted > most_inverted_share * before.any_contrast) {
    warn(fmt::format(
        "the volumes still look different; if their contrasts differ, use --preset multimodal{}",
        options.align == Align::None ? ", and if they start far apart, --preset followup or subjects" : ""));
  }
  if (summary.similarity_after < summary.similarity_before - notable_loss) {
    warn(fmt::format("the result is less similar than the start ({:.3f} after {:.3f}); {}", summary.similarity_after,
                     summary.similarity_before, remedy_for_loss(options, has_initial_field, summary)));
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

Agreement measure_agreement(Device& device, const Workspace& workspace, const Level& level, const MaskedImage& fixed,
                            const MaskedImage& moving, const Affine& alignment) {
  const LevelPlanes planes = workspace.planes(level, Workspace::similarity_window);
  warp(device, planes.field, level.spacing, level.to_moving(alignment), moving, fixed.mask, planes.warped,
       MaskContext::Dropped);
  local_moments(device, fixed.image, planes.warped, planes.windows, planes.moments, planes.moment_scratch);
  return {local_similarity(device, planes.moments, similarity_noise, planes.moment_scratch),
          reduce(device, planes.warped, 1).sum, static_cast<double>(level.fixed.voxels())};
}

void conclude_assessment(const Agreement& before, const Agreement& after, const Options& options,
                         bool has_initial_field, const Warn& warn, Summary& summary) {
  if (after.usable_voxels == 0)
    throw NoOverlap(
        "no usable voxel of the fixed volume meets one of the moving volume; check the masks, or use --align");
  const auto kind = options.residual == Residual::AnyContrast ? &Similarity::any_contrast : &Similarity::correlation;
  summary.similarity_before = before.similarity.*kind;
  summary.similarity_after = after.similarity.*kind;
  summary.overlap = after.usable_voxels / after.voxels;
  warn_of_doubts(options, has_initial_field, warn, summary, before.similarity);
}

void assess_similarity(const Problem& problem, Summary& summary) {
  const Level& finest = problem.levels.back();
  const MaskedImage fixed = problem.fixed.at(finest.fixed.size);
  const MaskedImage moving = problem.moving.at(finest.moving.size);
  const Agreement after =
      measure_agreement(problem.device, problem.workspace, finest, fixed, moving, summary.alignment);
  const Planes field = problem.workspace.planes(finest, Workspace::similarity_window).field;
  problem.device.zero(field.buffer, field.bytes());
  const Agreement before = measure_agreement(problem.device, problem.workspace, finest, fixed, moving, {});
  conclude_assessment(before, after, problem.options, problem.initial_field != nullptr, problem.observer.warn, summary);
}

}  // namespace voxflow
