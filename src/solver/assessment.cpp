#include "solver/assessment.h"

#include <fmt/core.h>

#include "ops/reduce.h"

namespace voxflow {
namespace {

constexpr double similarity_noise = 0.01;
/// Registered pairs of one contrast reach 0.8 to 0.97. Noise lowers that too, but inverts few windows.
constexpr double poor_similarity = 0.75;
constexpr double most_inverted_share = 0.05;
constexpr double notable_loss = 0.01;

const char* remedy_for_loss(const Problem& problem, const Summary& summary) {
  if (problem.options.align != Align::None) return "try --preset motion, which keeps the headers' alignment";
  if (problem.prior != nullptr || summary.alignment != Affine{})
    return "check that --init takes fixed points to moving points";
  return "try --preset followup, which aligns first";
}

void warn_of_doubts(const Problem& problem, const Summary& summary, const Similarity& before) {
  const Warn& warn = problem.observer.warn;
  if (!warn) return;
  const double inverted = (before.any_contrast - before.correlation) / 2;
  const bool has_deformed = problem.options.warps.at(0) > 0;
  if (has_deformed && problem.options.residual != Residual::AnyContrast && summary.similarity_after < poor_similarity &&
      inverted > most_inverted_share * before.any_contrast) {
    warn(fmt::format(
        "the volumes still look different; if their contrasts differ, use --preset multimodal{}",
        problem.options.align == Align::None ? ", and if they start far apart, --preset followup or subjects" : ""));
  }
  if (summary.similarity_after < summary.similarity_before - notable_loss) {
    warn(fmt::format("the result is less similar than the start ({:.3f} after {:.3f}); {}", summary.similarity_after,
                     summary.similarity_before, remedy_for_loss(problem, summary)));
  }
}

}  // namespace

void assess_similarity(const Problem& problem, Summary& summary) {
  Device& device = problem.device;
  const Level& finest = problem.levels.back();
  const LevelPlanes planes = problem.workspace.planes(finest, Workspace::similarity_window);
  const MaskedImage fixed = problem.fixed.at(finest.fixed.size);
  const MaskedImage moving = problem.moving.at(finest.moving.size);
  const auto similarity = [&](const Affine& alignment) {
    warp(device, planes.field, finest.spacing, finest.to_moving(alignment), moving, fixed.mask, planes.warped);
    local_moments(device, fixed.image, planes.warped, planes.windows, planes.moments, planes.moment_scratch);
    return local_similarity(device, planes.moments, similarity_noise, planes.moment_scratch);
  };
  const auto kind =
      problem.options.residual == Residual::AnyContrast ? &Similarity::any_contrast : &Similarity::correlation;
  summary.similarity_after = similarity(summary.alignment).*kind;
  summary.overlap = reduce(device, planes.warped, 1).sum / static_cast<double>(finest.fixed.voxels());
  if (summary.overlap == 0)
    throw NoOverlap(
        "no usable voxel of the fixed volume meets one of the moving volume; check the masks, or use --align");
  device.zero(planes.field.buffer, planes.field.bytes());
  const Similarity before = similarity({});
  summary.similarity_before = before.*kind;
  warn_of_doubts(problem, summary, before);
}

}  // namespace voxflow
