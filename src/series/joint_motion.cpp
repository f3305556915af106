#include "series/joint_motion.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/numerics/moments.h"
#include "field/compose.h"
#include "field/invert.h"
#include "series/frame_mean.h"

namespace voxflow {
namespace {

/// A frame's own motion fits its noise too. So the noisier it is, the more similarity a right smoothing takes from it.
bool has_smoothing_harmed(double before, double after) { return before - after > 0.01 + (1 - before) / 4; }

/// Of two volumes on one grid, and 0 if either is blank.
double plain_correlation(const Volume& first, const Volume& second) {
  std::array<Moments, 3> moments;
  for (std::size_t at = 0; at < first.voxels().size(); ++at) {
    const double a = first.voxels()[at];
    const double b = second.voxels()[at];
    if (!std::isfinite(a + b)) continue;
    moments[0].add(a);
    moments[1].add(b);
    moments[2].add(a + b);
  }
  const double a = moments[0].deviation();
  const double b = moments[1].deviation();
  return a * b > 0 ? (std::pow(moments[2].deviation(), 2) - a * a - b * b) / (2 * a * b) : 0;
}

/// The frame that the mean grows from. Of three, it is the one that is most like the other two, so not a spoilt one.
int seed_of_mean(const SeriesWork& work) {
  const int count = work.passes.frames();
  const std::array frames{count / 2, count / 4, 3 * count / 4};
  if (std::ranges::any_of(frames, [&](int frame) { return work.series.frames[frame].grid != work.grid(); })) return 0;
  std::array<Volume, 3> volumes;
  std::ranges::transform(frames, volumes.begin(), [&](int frame) -> Volume { return work.passes.read(frame); });
  // That is the one which the least alike pair leaves out.
  std::array<double, 3> without;
  for (int at = 0; at < 3; ++at) without[at] = plain_correlation(volumes[(at + 1) % 3], volumes[(at + 2) % 3]);
  return frames[std::ranges::min_element(without) - without.begin()];
}

/// Lets motions start from where an anchor's leads.
class Recentring {
 public:
  Recentring(Device& device, const Transform& anchor) {
    const auto* const field = std::get_if<Field>(&anchor);
    back_ = field != nullptr ? Transform(invert_field(device, *field, field->grid).field)
                             : inverse(std::get<Affine>(anchor));
  }

  Transform operator()(Device& device, const Transform& motion) const {
    const auto* const field = std::get_if<Field>(&motion);
    if (field == nullptr) return std::get<Affine>(motion) * std::get<Affine>(back_);
    return compose_chain(device, {back_, motion}, field->grid);
  }

 private:
  Transform back_;
};

TimeWeights unsmoothed_weights(const SeriesWork& work, const MotionFinder& finder) {
  TimeWeights time{std::vector<bool>(work.passes.frames()), work.job.is_cyclic};
  for (int frame = 0; frame < work.passes.frames(); ++frame) time.is_usable[frame] = !finder.is_spoilt(frame);
  if (std::find(time.is_usable.begin(), time.is_usable.end(), true) == time.is_usable.end())
    throw DataError(work.series.frames[0].name, "no frame matches the mean of the frames");
  return time;
}

/// Moves the reference to the tissue's mean position, and averages the frames there.
MeanReference mean_at_mid_position(const SeriesWork& work, const MotionFinder& finder, MotionStore& store) {
  const TimeWeights time = unsmoothed_weights(work, finder);
  const FrameWeights usable = time.mean();
  const Recentring recentred(work.passes.device(), store.blend(usable));
  const std::vector<int> order = work.passes.order_from(0);
  FrameMean mean(work.grid(), work.series.compared_channels, order);
  work.passes.run(order, [&](Device& device) {
    return [&](const FramePasses::Visit& visit) {
      if (!time.is_usable[visit.frame]) return mean.add(visit.frame, {});
      const Transform motion = recentred(device, store.get(visit.frame));
      store.put(visit.frame, motion);
      mean.add(visit.frame, warped_channels(device, visit.volume, motion, work.grid()));
    };
  });
  const Image image = mean.finish();
  MeanReference reference{{Volume(image)}, static_cast<int>(usable.size())};
  for (int channel = 1; channel < image.channels; ++channel) reference.volume.further.emplace_back(image, 0, channel);
  return reference;
}

TimeWeights final_weights(const SeriesWork& work, const MotionFinder& finder, const MotionStore& store) {
  TimeWeights time = unsmoothed_weights(work, finder);
  const std::optional<TimeSmoothing>& smoothing = work.job.smoothing;
  if (!smoothing) return time;
  time.sigma = smoothing->sigma ? *smoothing->sigma : best_sigma(time, store.samples());
  if (!smoothing->sigma && work.job.reading.note)
    work.job.reading.note(
        fmt::format("the motion is smoothed as by {}", setting("smooth_time", fmt::format("{}", time.sigma))));
  return time;
}

}  // namespace

int joint_passes(const SeriesJob& job) { return job.reference.is_mean ? 4 : 2; }

void find_jointly(const SeriesWork& work, MotionFinder& finder, MotionStore& store, const std::vector<int>& order,
                  const TakeFrame& take) {
  const FrameChoice& reference = work.job.reference;
  finder.find(reference.is_mean ? seed_of_mean(work) : reference.frame);
  if (reference.is_mean) finder.find_again(mean_at_mid_position(work, finder, store));

  const TimeWeights time = final_weights(work, finder, store);
  // Smoothing moves a reference frame too. Taking that out again also takes out the error that its noise gave to all.
  std::optional<Recentring> recentred;
  if (reference.is_mean || time.sigma > 0)
    recentred.emplace(work.passes.device(),
                      store.blend(reference.is_mean ? time.mean() : time.smoothed(reference.frame)));

  work.passes.run(order, [&](Device& device) {
    return [&, judge = finder.judge_on(device)](FramePasses::Visit visit) {
      const int frame = visit.frame;
      const bool stays = reference.is(frame);
      Transform motion = stays ? store.get(frame) : store.blend(time.smoothed(frame));
      if (recentred && !stays) motion = (*recentred)(device, motion);
      FoundFrame found = judge(visit, std::move(motion));
      FrameRow& row = found.row;
      row.is_spoilt = !time.is_usable[frame];
      if (row.is_spoilt) {
        row.object(Grade::Failed,
                   "It counts as spoilt: its motion is that of its neighbours, and no mean includes it.");
      } else if (time.sigma > 0 && has_smoothing_harmed(finder.similarity(frame), row.summary.similarity_after)) {
        row.object(Grade::Doubtful, fmt::format("The frame matched better before the smoothing; if it moved suddenly, "
                                                "use a smaller {}.",
                                                setting("smooth_time")));
      }
      take(device, std::move(visit), std::move(found));
    };
  });
}

}  // namespace voxflow
