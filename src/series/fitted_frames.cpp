#include "series/fitted_frames.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/numerics/percentile.h"
#include "jobs/series_frame.h"
#include "solver/align/rigid_fit.h"
#include "solver/pyramid/noise.h"
#include "solver/self_test/warm_up.h"

namespace voxflow {
namespace {

// Of the band-passed volumes' correlation. docs/series.md gives the figures that they lie between.
constexpr double failed_correlation = 0.4;
constexpr double doubtful_correlation = 0.7;
constexpr double least_fitted_overlap = 0.3;

/// Finds a frame that is far away or of another contrast, as `register` would. Most series never need its kernels.
class FarSearch {
 public:
  explicit FarSearch(const SeriesWork& work) : work_(work), options_(work.job.settings.options()) {}

  /// Nothing if either volume is of no use.
  std::optional<Registration> align(const Volume& reference, const Volume& frame) {
    if (!device_) {
      // Unlike the job's own device, which holds buffers, a sibling never gives way to another.
      device_ = work_.passes.device().sibling();
      self_test(*device_, test_scope(options_));
    }
    try {
      return register_pair(*device_, {reference, frame, work_.mask}, options_);
    } catch (const DataError&) {
      return std::nullopt;
    }
  }

 private:
  const SeriesWork& work_;
  Options options_;
  std::unique_ptr<Device> device_;
};

class FittingFinder final : public MotionFinder {
 public:
  FittingFinder(const SeriesWork& work, MotionStore& store)
      : work_(work), store_(store), search_(work), fits_(work.passes.frames()) {}

  void find(int seed) override {
    const Named<ChannelVolumes> volume = work_.passes.read(seed);
    reference_ = static_cast<const Volume&>(volume);
    grain_ = estimate_noise({reference_, reference_}).value_or(Noise{}).grain;
    if (!(fitter_on(work_.passes.device())->measure(reference_, {}).similarity > 0)) {
      throw DataError(volume.name,
                      fmt::format("shows nothing to align the other frames to{}; choose another with {}",
                                  work_.mask ? " within " + work_.job.mask.string() : "", setting("reference")));
    }
    seed_ = seed;
    fit_all();
  }

  void find_again(const MeanReference& mean) override {
    reference_ = static_cast<const Volume&>(mean.volume);
    seed_.reset();
    fit_all();
  }

  bool is_spoilt(int frame) const override {
    const FrameFit& fit = fits_[frame];
    // In a small overlap, chance reaches higher.
    const double least = fit.overlap < least_fitted_overlap ? doubtful_correlation : failed_correlation;
    return fit.similarity < least && !fit.is_of_other_contrast;
  }
  double similarity(int frame) const override { return fits_[frame].similarity; }

  Judge judge_on(Device& device) const override {
    // Only smoothing moves a frame far enough to change its figures.
    const std::shared_ptr<RigidFitter> fitter = work_.job.smoothing ? fitter_on(device) : nullptr;
    return [this, fitter](const FramePasses::Visit& visit, const Transform& motion) {
      const auto& pose = std::get<Affine>(motion);
      const RigidFit figures = fitter ? fitter->measure(visit.volume, pose) : RigidFit(fits_[visit.frame]);
      FoundFrame found{{pose, inverse(pose), pose}, verdict_on(visit.frame)};
      Summary& summary = found.row.summary;
      summary.similarity_before = figures.similarity_before;
      summary.similarity_after = figures.similarity;
      summary.overlap = figures.overlap;
      return found;
    };
  }

 private:
  struct FrameFit : RigidFit {
    bool is_of_other_contrast = false;
  };

  std::shared_ptr<RigidFitter> fitter_on(Device& device) const {
    return std::make_shared<RigidFitter>(device, reference_, work_.mask, grain_);
  }

  void fit_all() {
    work_.passes.run(work_.passes.order_from(0), [&](Device& device) {
      return [this, fitter = fitter_on(device)](const FramePasses::Visit& visit) {
        const int frame = visit.frame;
        fits_[frame] = {frame == seed_ ? fitter->measure(visit.volume, {})
                                       : fitter->fit(visit.volume, std::get<Affine>(store_.get(frame)))};
        if (frame == seed_) fits_[frame].has_converged = true;
      };
    });
    set_limit();
    retry_poor_frames();
    set_limit();
    for (int frame = 0; frame < std::ssize(fits_); ++frame) store_.put(frame, fits_[frame].pose);
  }

  /// A frame may differ from the reference twice as much as is usual in its series, and a little more.
  void set_limit() {
    std::vector<double> others;
    for (int frame = 0; frame < std::ssize(fits_); ++frame) {
      if (frame != seed_) others.push_back(fits_[frame].similarity);
    }
    limit_ = std::max(doubtful_correlation, 1 - 2 * (1 - percentile_of(others, 50)) - 0.02);
  }

  bool is_poor(int frame) const { return verdict_on(frame).grade != Grade::Good; }

  std::optional<int> nearest_good_frame(int frame) const {
    for (int steps = 1; steps < std::ssize(fits_); ++steps) {
      for (const int other : {frame - steps, frame + steps}) {
        if (other >= 0 && other < std::ssize(fits_) && !is_poor(other)) return other;
      }
    }
    return std::nullopt;
  }

  /// Outwards, so that a drift is followed however far it goes.
  void retry_poor_frames() {
    std::shared_ptr<RigidFitter> fitter;
    for (const int frame : outward_order(work_.passes.frames(), seed_.value_or(0), false)) {
      if (!is_poor(frame)) continue;
      work_.passes.tell_progress();
      if (!fitter) fitter = fitter_on(work_.passes.device());
      const Volume volume = work_.passes.read(frame);
      FrameFit& kept = fits_[frame];
      const auto try_from = [&](const Affine& start) {
        const RigidFit fit = fitter->fit(volume, start);
        if (fit.similarity > kept.similarity && fit.overlap >= std::min(kept.overlap, least_fitted_overlap))
          kept = {fit};
      };
      const std::optional<int> neighbour = work_.job.tracking.independent ? std::nullopt : nearest_good_frame(frame);
      if (neighbour) try_from(fits_[*neighbour].pose);
      const std::optional<Registration> far = is_poor(frame) ? search_.align(reference_, volume) : std::nullopt;
      if (!far) continue;
      try_from(far->summary.alignment);
      if (is_spoilt(frame) && far->summary.start && judged_row(*far, {}).grade == Grade::Good)
        kept = {fitter->measure(volume, far->summary.alignment), true};
    }
  }

  FrameRow verdict_on(int frame) const {
    const FrameFit& fit = fits_[frame];
    const std::string advice = setting("preset", "multimodal");
    FrameRow row;
    if (fit.is_of_other_contrast) {
      row.object(Grade::Doubtful, "The frame looks unlike the reference, so it was aligned by mutual information.");
    } else if (is_spoilt(frame)) {
      row.object(Grade::Failed, "The frame does not match the reference in any pose that was tried.");
    } else if (fit.similarity < doubtful_correlation) {
      row.object(Grade::Doubtful,
                 "The frame still differs from the reference. It may be spoilt or deformed; for a contrast that "
                 "changes, use " +
                     advice + ".");
    } else if (fit.similarity < limit_) {
      row.object(Grade::Doubtful, "The frame matches the reference clearly worse than most do. It may be spoilt.");
    } else if (fit.overlap < least_fitted_overlap) {
      row.object(Grade::Doubtful, "Most of the reference was not compared.");
    } else if (!fit.has_converged) {
      row.object(Grade::Doubtful, "The fit did not come to rest, so the images may leave some motion open.");
    }
    return row;
  }

  const SeriesWork& work_;
  MotionStore& store_;
  FarSearch search_;
  std::vector<FrameFit> fits_;
  Volume reference_;
  std::optional<int> seed_;  ///< While a frame is the reference.
  double grain_ = 1;
  double limit_ = doubtful_correlation;
};

}  // namespace

bool wants_rigid_fit(const SeriesJob& job) {
  const Options options = job.settings.options();
  return job.settings.affine_only && options.align == Align::Rigid && options.residual != Residual::AnyContrast;
}

std::unique_ptr<MotionFinder> fitting_finder(const SeriesWork& work, MotionStore& store) {
  return std::make_unique<FittingFinder>(work, store);
}

}  // namespace voxflow
