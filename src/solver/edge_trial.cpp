#include "solver/edge_trial.h"

#include <algorithm>
#include <utility>

#include "core/stopwatch.h"

namespace voxflow {
namespace {

/// Strict edges fit the very voxels that judge them, so against a mask's context they must cut the mismatch to this.
constexpr double clear_win = 0.8;
/// Below this mismatch the alignment is beyond doubt.
constexpr double close_match = 0.2;
/// A result that keeps less of its rival's overlap has matched only a part.
constexpr double like_overlap = 0.9;

double mismatch(const Summary& own, const Summary& rival) {
  return 1 - own.similarity_after * std::min(own.overlap / (like_overlap * rival.overlap), 1.0);
}

bool deforms(const Options& options) { return std::ranges::max(options.warps.counts) > 0; }
bool searches_pose(const Options& options) { return options.align == Align::Rigid || options.align == Align::Affine; }

class EdgeTrial {
 public:
  EdgeTrial(const SolvePair& solve, const Pair& pair, const Options& options, const Wanted& wanted,
            const Observer& observer)
      : solve_(solve), pair_(pair), wanted_(wanted), observer_(observer), best_(attempt(options, observer.progress)) {}

  Registration run() {
    if (best_.result.looseness != Looseness::None && (deforms(best_.options) || searches_pose(best_.options))) {
      const Stopwatch watch;
      Seconds seconds = best_.result.summary.seconds;
      try_rivals();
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
    Options options;
    Registration result{};
    std::vector<std::string> warnings{};
    Summary judged{};  ///< With strict edges.
  };

  Attempt attempt(const Options& options, const std::function<void(double)>& progress) const {
    Attempt made{options};
    const Warn record = [&](const std::string& warning) { made.warnings.push_back(warning); };
    made.result = solve_(pair_, options, wanted_, {record, progress});
    return made;
  }

  void judge(Attempt& made) const {
    made.judged = made.result.summary;
    if (made.options.edges == Edges::Strict) return;
    Options measuring = made.options;
    measuring.edges = Edges::Strict;
    measuring.align = Align::None;
    measuring.warps = {{0}};
    Pair started = pair_;
    started.start = made.result.field;
    made.judged = solve_(started, measuring, {}, {}).summary;
  }

  void challenge(const Options& options, double factor) {
    // The observer may still cancel.
    const std::function<void(double)> at_the_end = [&](double) { observer_.progress(1); };
    Attempt rival = attempt(options, observer_.progress ? at_the_end : nullptr);
    judge(rival);
    if (mismatch(rival.judged, best_.judged) < factor * mismatch(best_.judged, rival.judged)) best_ = std::move(rival);
  }

  void try_rivals() try {
    judge(best_);
    Options options = best_.options;
    options.edges = Edges::Strict;
    challenge(options, best_.result.looseness == Looseness::Context ? clear_win : 1);
    // A search over the whole volume can find a false home for a small part.
    if (!searches_pose(options) || !deforms(options) || 1 - best_.judged.similarity_after < close_match) return;
    options.align = Align::None;
    challenge(options, clear_win);
  } catch (const NoOverlap&) {
    // Strict edges leave nothing of a thin region, and the headers may put the volumes apart.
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
