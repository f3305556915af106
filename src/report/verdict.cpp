#include "report/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/text/spelling.h"

namespace voxflow {
namespace {

struct SimilarityLimits {
  double failed;
  double doubtful;
};

// docs/report.md lists the runs that these lie between.
constexpr SimilarityLimits one_contrast_limits{0.6, 0.8};
constexpr SimilarityLimits two_contrast_limits{0.38, 0.45};
constexpr double notable_similarity_loss = 0.01;
constexpr double least_overlap = 0.3;
constexpr double ruinous_folded_share = 0.01;
constexpr double clearly_same_sign = 0.9;
constexpr double doubtful_share_of_chance = 0.93;
constexpr double least_affine_share = 1.0 / 3;

struct Finding {
  Grade grade = Grade::Good;
  std::string reason{};
};

Finding judge_similarity(const RunReport& report) {
  const double after = report.summary.similarity_after;
  const SimilarityLimits limits = contrasts_differ(report) ? two_contrast_limits : one_contrast_limits;
  if (after < report.summary.similarity_before - notable_similarity_loss)
    return {Grade::Failed, "The volumes are less alike than they were before."};
  // Two people or two contrasts reach no set similarity, and nor does an alignment alone. The trials judge those.
  const std::optional<StartEvidence>& start = report.summary.start;
  if (start) {
    if (after >= limits.failed || !start->is_one_person() || !report.summary.has_deformed) return {};
    return {
        Grade::Doubtful,
        "The volumes match on a coarse scale, but not in detail. They may be very noisy, or the options too stiff."};
  }
  if (after >= limits.doubtful) return {};
  const bool has_failed = !(after >= limits.failed);
  const std::string advice =
      text_of(report.options, "preset") == "auto"
          ? ""
          : fmt::format(" This run did not look for a start; {} does.", setting("preset", "auto"));
  return {
      has_failed ? Grade::Failed : Grade::Doubtful,
      fmt::format("The volumes still differ{}: a close match reaches a similarity of {:g}, unless it is very noisy.{}",
                  has_failed ? "" : " somewhat", limits.doubtful, advice)};
}

Finding judge_start(const std::optional<StartEvidence>& start) {
  if (!start) return {};
  if (start->better_start > 0) {
    return {Grade::Failed, fmt::format("The volumes match far better from another start; leave out {} and {}.",
                                       setting("init"), setting("align"))};
  }
  if (!start->may_be_chance()) return {};
  constexpr std::array wordings{"they match about as well when turned", "the match needs implausible changes of volume",
                                "a solve in the other direction disagrees", "no more than noise would"};
  const std::array signs = start->signs_of_chance();
  const auto strongest = static_cast<std::size_t>(std::ranges::max_element(signs) - signs.begin());
  const double strength = signs[strongest];
  if (strength < doubtful_share_of_chance * start->agreement) {
    if (start->affine_share >= least_affine_share) return {};
    return {Grade::Doubtful,
            "The volumes may not show the same anatomy: the little structure that they share shows only once they are "
            "deformed."};
  }
  if (start->stayed && start->same_sign > clearly_same_sign) {
    return {Grade::Doubtful,
            "The volumes lie together, but noise or symmetry leaves too little structure to check the match."};
  }
  return {strength < start->agreement ? Grade::Doubtful : Grade::Failed,
          fmt::format("The volumes may not show the same anatomy: they share little structure, and {}.",
                      wordings[strongest])};
}

Finding judge_overlap(const Summary& summary) {
  const double shown_share = summary.start ? 1 - std::ranges::max(summary.start->one_sided_share) : 1;
  if (summary.overlap >= least_overlap * std::min(summary.chosen_share, shown_share)) return {};
  return {Grade::Doubtful, "Most of the fixed volume was not compared, and the field is a guess there."};
}

Finding judge_folds(const Summary& summary) {
  if (summary.folded_voxels == 0) return {};
  const double share = static_cast<double>(summary.folded_voxels) / static_cast<double>(summary.voxels);
  return {share > ruinous_folded_share ? Grade::Failed : Grade::Doubtful,
          fmt::format("The field folds in {:.3g}% of the voxels, which tissue cannot do.", 100 * share)};
}

}  // namespace

const char* name_of(Grade grade) { return std::array{"good", "doubtful", "failed"}[static_cast<int>(grade)]; }

Verdict judge_run(const RunReport& report) {
  const Summary& summary = report.summary;
  const Finding similarity = judge_similarity(report);
  const Finding overlap = judge_overlap(summary);
  const Finding folds = judge_folds(summary);
  const Finding warnings = report.warnings.empty() ? Finding{} : Finding{Grade::Doubtful, "The run gave warnings."};
  std::array findings{judge_start(summary.start), similarity, overlap, folds, warnings};
  std::ranges::stable_sort(findings, std::greater(), &Finding::grade);

  Verdict verdict{findings[0].grade};
  verdict.headline = std::array{"Registration looks good", "Check this registration",
                                "Registration likely failed"}[static_cast<int>(verdict.grade)];
  for (const Finding& finding : findings) {
    if (finding.grade != Grade::Good) verdict.reasons.push_back(finding.reason);
  }
  if (verdict.reasons.empty())
    verdict.reasons = {"The volumes agree and nothing folds. Only the pictures show whether the anatomy matches."};
  verdict.measures = {
      {"Similarity", fmt::format("{:.2f} to {:.2f}", summary.similarity_before, summary.similarity_after),
       similarity.grade},
      {"Overlap", fmt::format("{:.0f}%", 100 * summary.overlap), overlap.grade},
      {"Folded voxels", std::to_string(summary.folded_voxels), folds.grade},
      {"Jacobian range", fmt::format("{:.2f} to {:.2f}", summary.least_jacobian, summary.greatest_jacobian),
       summary.least_jacobian > 0 ? Grade::Good : folds.grade}};
  return verdict;
}

}  // namespace voxflow
