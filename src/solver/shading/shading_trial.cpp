#include "solver/shading/shading_trial.h"

#include "core/stopwatch.h"
#include "solver/held_observer.h"
#include "solver/shading/shading.h"

namespace voxflow {
namespace {

/// A field takes up a part of the shading, which the fit then misses.
constexpr int most_corrections = 5;
/// In voxels; a fifth of it or less ends up in the field.
constexpr double shading_to_correct = 0.07;
constexpr double shading_to_report = 0.2;

bool match_shading(Pair& pair, const Field& field, double faintest) {
  const auto match = [&](Volume& fixed, const Volume& moving) {
    const std::optional<Volume> shaded =
        shaded_like_moving({fixed, moving, pair.fixed_mask, pair.moving_mask}, field, faintest);
    if (shaded) fixed = *shaded;
    return shaded.has_value();
  };
  bool has_changed = match(pair.fixed, pair.moving);
  for (Channel& channel : pair.further_channels) has_changed |= match(channel.fixed, channel.moving);
  return has_changed;
}

}  // namespace

Registration solve_without_shading(Pair pair, const Observer& observer,
                                   const std::function<Registration(const Pair&, const Observer&)>& solve) {
  double spent = 0;
  for (int corrections = 0;; ++corrections) {
    const Stopwatch whole;
    HeldObserver attempt(observer, corrections > 0 ? std::optional(1.0) : std::nullopt);
    Registration result = solve(pair, attempt.held());
    const Stopwatch fitting;
    const bool is_last = corrections == most_corrections;
    const bool is_shaded = match_shading(pair, result.field, is_last ? shading_to_report : shading_to_correct);
    if (is_shaded && !is_last) {
      spent += whole.seconds();
      continue;
    }
    attempt.release();
    if (is_shaded && observer.warn)
      observer.warn("the volumes are shaded so differently that some of it may be taken for motion");
    result.summary.seconds.solve += spent + fitting.seconds();
    return result;
  }
}

}  // namespace voxflow
