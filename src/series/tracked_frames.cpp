#include "series/tracked_frames.h"

#include "core/numerics/percentile.h"
#include "jobs/series_frame.h"
#include "jobs/transforms.h"
#include "series/frame_mean.h"

namespace voxflow {
namespace {

using Warnings = std::vector<std::string>;
using TakeTracked = std::function<void(Device&, FramePasses::Visit, Registration, Warnings)>;

Warn noting_in(Warnings& warnings) {
  return [&warnings](const std::string& warning) { warnings.push_back(warning); };
}

/// Returns the tracker, which knows what `auto` chose. A frame that needs the result of the one before has the turn
/// until it is tracked, so that only the taking of results overlaps.
Tracker track_outwards(const SeriesWork& work, int seed, const Wanted& wanted, const TakeTracked& take) {
  const SeriesJob& job = work.job;
  const int count = work.passes.frames();
  const ChannelVolumes volume = work.passes.read(seed);
  Pair reference{volume, {}, work.mask};
  for (const Volume& channel : volume.further) reference.further_channels.push_back({channel, {}});
  Tracking tracking = job.tracking;
  tracking.independent = tracking.independent || job.settings.affine_only;
  Tracker shared(work.passes.device(), std::move(reference), job.settings, tracking, wanted);
  work.passes.run_in_turns(outward_order(count, seed, job.is_cyclic), [&](Device& device) {
    return [&](FramePasses::Visit visit, FramePasses::Turn& turn) {
      std::optional<Tracker> own;
      if (shared.are_frames_apart()) own = shared;
      Tracker& tracker = own ? *own : shared;
      if (own) turn.unlock();
      tracker.move_to(device);
      if (offset_from(seed, visit.frame, count, job.is_cyclic) == -1) tracker.turn_back();
      Warnings warnings;
      Registration result = naming_frame(visit.volume, job.mask, [&] {
        return visit.frame == seed ? tracker.stay()
                                   : tracker.follow(visit.volume, noting_in(warnings), visit.volume.further);
      });
      if (!own) turn.unlock();
      take(device, std::move(visit), std::move(result), std::move(warnings));
    };
  });
  return shared;
}

FoundFrame found_frame(const SeriesWork& work, int frame, Registration result, const Warnings& warnings) {
  for (const std::string& warning : warnings) work.passes.warn(frame, warning);
  FrameRow row = judged_row(result, warnings);
  FrameMotion motion{std::move(result.field), {}, result.summary.alignment, result.options.allow_folds};
  if (result.inverse) motion.backward = std::move(*result.inverse);
  return {std::move(motion), std::move(row)};
}

class TrackingFinder final : public MotionFinder {
 public:
  TrackingFinder(const SeriesWork& work, MotionStore& store)
      : work_(work), store_(store), records_(work.passes.frames()) {}

  void find(int seed) override {
    const auto keep = [&](Device&, const FramePasses::Visit& visit, const Registration& result, Warnings warnings) {
      records_[visit.frame].start = result.summary.start;
      record(visit.frame, result, std::move(warnings));
    };
    tracker_ = track_outwards(work_, seed, {}, keep);
    // The seed had no trials, and its neighbour's speak for it too.
    records_[seed].start = records_[seed > 0 ? seed - 1 : 1].start;
    mark_spoilt(seed);
  }

  void find_again(const MeanReference& mean) override {
    mean_ = mean;
    // Frames that change their looks would not match the mean any better than they match each other.
    const bool keeps_fields = work_.job.tracking.frame_to_frame;
    work_.passes.run(work_.passes.order_from(0), [&](Device& device) {
      return [&](const FramePasses::Visit& visit) {
        if (is_spoilt(visit.frame)) return;
        const Field earlier = as_field_on(device, {store_.get(visit.frame)}, work_.grid());
        Tracker tracker = tracker_for(device, visit, earlier);
        Warnings warnings = keeps_fields ? records_[visit.frame].warnings : Warnings();
        const Registration result = naming_frame(visit.volume, work_.job.mask, [&] {
          if (keeps_fields) return tracker.assess(visit.volume, visit.volume.further, earlier, {});
          return tracker.refine(visit.volume, noting_in(warnings), visit.volume.further, earlier);
        });
        record(visit.frame, result, std::move(warnings));
      };
    });
  }

  bool is_spoilt(int frame) const override { return records_[frame].is_spoilt; }
  double similarity(int frame) const override { return records_[frame].similarity; }

  Judge judge_on(Device& device) const override {
    return [this, &device](const FramePasses::Visit& visit, Transform motion) {
      const Record& earlier = records_[visit.frame];
      Field field = as_field_on(device, {motion}, work_.grid());
      const auto* const map = std::get_if<Affine>(&motion);
      Tracker tracker = tracker_for(device, visit, field);
      Registration result = naming_frame(visit.volume, work_.job.mask, [&] {
        return tracker.assess(visit.volume, visit.volume.further, std::move(field),
                              map != nullptr ? Wanted{} : work_.job.wanted());
      });
      if (!work_.job.reference.is(visit.frame)) result.summary.start = earlier.start;
      FoundFrame found = found_frame(work_, visit.frame, std::move(result), earlier.warnings);
      if (map != nullptr) found.motion = {*map, inverse(*map), *map};
      return found;
    };
  }

 private:
  struct Record {
    double similarity = 0;
    Warnings warnings{};
    std::optional<StartEvidence> start{};
    bool is_spoilt = false;
  };

  void record(int frame, const Registration& result, Warnings warnings) {
    store_.put(frame, work_.job.settings.affine_only ? Transform(result.summary.alignment) : result.field);
    records_[frame].similarity = result.summary.similarity_after;
    records_[frame].warnings = std::move(warnings);
  }

  /// Not by the verdict, which noise alone can spoil for all frames.
  void mark_spoilt(int seed) {
    std::vector<double> others;
    for (int frame = 0; frame < std::ssize(records_); ++frame) {
      if (frame != seed) others.push_back(records_[frame].similarity);
    }
    const double usual = percentile_of(others, 50);
    for (Record& each : records_) each.is_spoilt = each.similarity < usual / 2;
    records_[seed].is_spoilt = false;
  }

  /// Its reference is the seed, or else the mean of the other frames: a frame's own noise in the mean would hold it
  /// where it is.
  Tracker tracker_for(Device& device, const FramePasses::Visit& visit, const Field& motion) const {
    Tracker tracker = tracker_.value();
    tracker.move_to(device);
    if (!mean_) return tracker;
    ChannelVolumes others = mean_->volume;
    const std::vector<Volume> own = warped_channels(device, visit.volume, motion, work_.grid());
    for (std::size_t channel = 0; channel < own.size(); ++channel) {
      Volume& mean = channel == 0 ? others : others.further[channel - 1];
      if (!is_spoilt(visit.frame)) take_out_of_mean(own[channel], mean_->frames, mean);
      match_brightness(own[channel], mean);
    }
    tracker.refer_to_mean(others, others.further);
    return tracker;
  }

  const SeriesWork& work_;
  MotionStore& store_;
  std::vector<Record> records_;
  std::optional<Tracker> tracker_;
  std::optional<MeanReference> mean_;
};

}  // namespace

void follow_frames(const SeriesWork& work, const TakeFrame& take) {
  const auto pass_on = [&](Device& device, FramePasses::Visit visit, Registration result, const Warnings& warnings) {
    FoundFrame found = found_frame(work, visit.frame, std::move(result), warnings);
    take(device, std::move(visit), std::move(found));
  };
  track_outwards(work, work.job.reference.frame, work.job.wanted(), pass_on);
}

std::unique_ptr<MotionFinder> tracking_finder(const SeriesWork& work, MotionStore& store) {
  return std::make_unique<TrackingFinder>(work, store);
}

}  // namespace voxflow
