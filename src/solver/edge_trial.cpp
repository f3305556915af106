#include "solver/edge_trial.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"

namespace voxflow {
namespace {

/// Strict edges fit the very voxels that judge them, so against a mask's context they must cut the mismatch to this.
constexpr double clear_win = 0.8;
/// A result that keeps less of its rival's overlap has matched only a part.
constexpr double like_overlap = 0.9;

double mismatch(const Summary& own, const Summary& rival) {
  return 1 - own.similarity_after * std::min(own.overlap / (like_overlap * rival.overlap), 1.0);
}

class EdgeTrial {
 public:
  EdgeTrial(const SolvePair& solve, const Pair& pair, const Options& options, const Wanted& wanted,
            const Observer& observer)
      : solve_(solve), pair_(pair), wanted_(wanted), observer_(observer), best_(attempt(options, observer.progress)) {}

  Registration run() {
    if (best_.result.looseness != Looseness::None &&
        (best_.result.options.deforms() || best_.result.options.searches_pose())) {
      const Stopwatch watch;
      Seconds seconds = best_.result.summary.seconds;
      try_strict_edges();
      seconds.solve += watch.seconds();
      best_.result.summary.seconds = seconds;
    }
    for (const std::string& warning : best_.warnings) {
      if (observer_.warn) observer_.warn(warning);
    }
    return std::move(best_.result);
  }

 private:
  struct Attempt {
    Registration result{};
    std::vector<std::string> warnings{};
    Summary judged{};  ///< With strict edges.
  };

  Attempt attempt(const Options& options, const std::function<void(double)>& progress) const {
    Attempt made;
    const Warn record = [&](const std::string& warning) { made.warnings.push_back(warning); };
    made.result = solve_(pair_, options, wanted_, {record, progress});
    return made;
  }

  void judge(Attempt& made) const {
    made.judged = made.result.summary;
    if (made.result.options.edges == Edges::Strict) return;
    Options measuring = made.result.options;
    measuring.edges = Edges::Strict;
    measuring.align = Align::None;
    measuring.warps = {{0}};
    Pair started = pair_;
    started.start = made.result.field;
    made.judged = solve_(started, measuring, {}, {}).summary;
  }

  void try_strict_edges() try {
    judge(best_);
    Options options = best_.result.options;
    options.edges = Edges::Strict;
    // The observer may still cancel.
    const std::function<void(double)> at_the_end = [&](double) { observer_.progress(1); };
    Attempt rival = attempt(options, observer_.progress ? at_the_end : nullptr);
    judge(rival);
    const double factor = best_.result.looseness == Looseness::Context ? clear_win : 1;
    if (!(mismatch(rival.judged, best_.judged) < factor * mismatch(best_.judged, rival.judged))) return;
    const std::optional<StartEvidence>& first = best_.result.summary.start;
    if (std::optional<StartEvidence>& second = rival.result.summary.start; first && second) {
      // Between two people, strict edges fit closer only because fewer voxels hold them. Their trial then agrees less.
      if (!first->is_one_person() && second->agreement < first->agreement) return;
      second->choice = first->choice;
      second->reason = first->reason;
    }
    best_ = std::move(rival);
  } catch (const NoOverlap&) {
    // Strict edges leave nothing of a thin region.
    return;
  }

  const SolvePair& solve_;
  const Pair& pair_;
  const Wanted& wanted_;
  const Observer& observer_;
  Attempt best_;
};

}  // namespace

Registration solve_with_better_edges(const SolvePair& solve, const Pair& pair, const Options& options,
                                     const Wanted& wanted, const Observer& observer) {
  return EdgeTrial(solve, pair, options, wanted, observer).run();
}

}  // namespace voxflow
