#include "series/track_series.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/image/background.h"
#include "field/measure/label_map.h"
#include "jobs/series_frame.h"
#include "report/series_page.h"
#include "series/fitted_frames.h"
#include "series/frame_mean.h"
#include "series/joint_motion.h"
#include "series/tracked_frames.h"
#include "solver/align/rigid_fit.h"
#include "solver/pyramid/levels.h"

namespace voxflow {
namespace {

/// Of the voxels that have any label, or else of the grid.
Vec3 center_of_labels(const Named<Image>& labels) {
  const LabelMap map = to_label_map(labels, labels.name);
  const Size3& size = map.grid.size;
  Vec3 sum;
  double count = 0;
  auto index = map.indices.begin();
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x) {
        if (*index++ == 0) continue;
        sum = sum + Vec3(x, y, z);
        ++count;
      }
    }
  }
  return count > 0 ? map.grid.index_to_world()(1 / count * sum) : map.grid.center();
}

/// In that type, and with `fill` in the voxels that are absent.
Applied with_fill(const Volume& warped, double fill, PixelType type) {
  const std::span<const float> values = warped.voxels();
  std::vector<float> present(values.size());
  std::ranges::replace_copy(values, present.begin(), absent_voxel, 0.0F);
  Applied applied{allocate_image({.grid = warped.grid, .type = type})};
  const Pixels target = applied.image.pixels();
  applied.clipped = copy_pixels(pixels_of(present), target, present.size());
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (values[at] == absent_voxel) applied.clipped += store_pixel(fill, target, at);
  }
  return applied;
}

/// Makes all that follows from a frame's motion. Frames arrive on any thread, but the first alone.
class SeriesProducts {
 public:
  SeriesProducts(const SeriesWork& work, const std::optional<Named<Image>>& labels, const std::vector<int>& order)
      : job_(work.job), series_(work.series), grid_(work.grid()), labels_(labels), rows_(order.size()) {
    if (job_.wants_mean()) mean_.emplace(grid_, series_.channels, order);
    if (!job_.report.empty())
      pictures_.emplace(grid_, labels ? center_of_labels(*labels) : grid_.center(), work.passes.frames());
  }

  FrameResult make(Device& device, FramePasses::Visit visit, FoundFrame found) {
    const int frame = visit.frame;
    FrameResult result{frame, std::move(found.motion)};
    const Transform& motion = result.motion.forward;
    FrameRow& row = rows_[frame] = std::move(found.row);
    row.source = series_.frames[frame].name;
    row.displacements = displacements_in(motion, grid_);
    if (job_.settings.affine_only) row.rigid = rigid_parameters(result.motion.alignment, grid_.center());

    result.corrected = correct(device, frame, visit.volume.whole.value_or(visit.volume), motion);
    const Volume shown = pictures_ ? shown_channel(visit.volume.whole.value_or(visit.volume)) : Volume();
    visit = {};
    if (labels_ && result.motion.backward) {
      if (job_.drawn().is(frame) && !job_.reference.is(frame)) to_labels_ = motion;
      Chain chain{*result.motion.backward};
      if (to_labels_) chain.push_back(*to_labels_);
      if (to_labels_ && job_.drawn().is(frame)) chain.clear();
      std::tie(result.labels, row.labels) = carried_labels(device, *labels_, chain, series_.frames[frame].grid);
    }
    if (pictures_)
      pictures_->add(frame, row.grade != Grade::Good, shown, shown_channel(result.corrected.image), result.labels);
    return result;
  }

  SeriesResult finish() {
    SeriesResult result{std::move(rows_)};
    if (mean_) result.mean = mean_->finish(empty_of_mean_);
    if (pictures_) {
      result.page = to_html({result.rows, *pictures_, name_of(job_.reference),
                             job_.time_step ? job_.time_step : series_.time_step, job_.command});
    }
    return result;
  }

 private:
  /// Also adds the frame to the mean, where its fill and its clipping must not count.
  Applied correct(Device& device, int frame, const Image& image, const Transform& motion) {
    ApplyOptions options = job_.correction;
    options.type = options.type.value_or(series_.type);
    const bool is_reference = job_.reference.is(frame);
    const auto warp = [&](const ApplyOptions& own) {
      return corrected_frame(device, image, is_reference, motion, grid_, own);
    };
    if (!mean_) return warp(options);
    const double fill = options.fill ? *options.fill : background_of(image);
    if (frame == job_.drawn().frame) empty_of_mean_ = fill;
    if (rows_[frame].is_spoilt) {
      mean_->add(frame, {});
      return warp(options);
    }
    const Image warped = warp({options.interpolation, PixelType::float32, absent_voxel}).image;
    mean_->add(frame, chosen_channels(warped, {}));
    // Channels may have more digits than floats, and each its own fill.
    if (is_reference || image.channels > 1) return warp(options);
    if (options.fill) require_fill_of_type(fill, *options.type);
    return with_fill(Volume(warped), fill, *options.type);
  }

  Volume shown_channel(const Image& image) const {
    const std::optional<ChannelChoice>& chosen = job_.reading.channel;
    return series_.is_colour ? brightness_of(image)
                             : Volume(image, 0, chosen && image.channels > 1 ? chosen->index : 0);
  }

  const SeriesJob& job_;
  const FrameSeries& series_;
  Grid grid_;
  const std::optional<Named<Image>>& labels_;
  std::optional<Transform> to_labels_;  ///< From the reference, if they lie on another frame.
  std::vector<FrameRow> rows_;
  std::optional<FrameMean> mean_;
  double empty_of_mean_ = 0;
  std::optional<FramePictures> pictures_;
};

/// The mean lies on the first frame's grid, which would cut off tissue whose mean position is far from there.
void require_frames_in_one_place(const FrameSeries& series) {
  const FrameSource& first = series.frames[0];
  Vec3 offset;
  for (const FrameSource& frame : series.frames)
    offset = offset + 1.0 / static_cast<double>(series.frames.size()) * (frame.grid.center() - first.grid.center());
  if (norm(offset) <= 0.1 * mean_extent(first.grid)) return;
  throw DataError(first.name,
                  fmt::format("lies {:.0f} mm from the middle of all frames, so its grid would cut their mean "
                              "off; name a frame with {}, or build a template",
                              norm(offset), setting("reference")));
}

/// Tests the device for the way that it takes. Frames that are too large for the fit go in blocks, as pairs do.
bool takes_rigid_fit(Device& device, const SeriesJob& job, const FrameSeries& series) {
  if (!wants_rigid_fit(job)) return false;
  device.pass_or_give_way([&] { require_known_rigid_motion(device); });
  if (RigidFitter::has_room(device, largest_grid(series))) return true;
  self_test(device, test_scope(job.settings.options()));
  return false;
}

}  // namespace

bool needs_all_motions(const SeriesJob& job) {
  return job.settings.affine_only || job.reference.is_mean || job.smoothing || job.drawn() != job.reference;
}

DeviceTest series_test(const SeriesJob& job) {
  return wants_rigid_fit(job) ? DeviceTest(job.correction.interpolation) : test_scope(job.settings.options());
}

SeriesResult track_series(Device& device, const SeriesJob& job, const FrameSeries& series, const SeriesExtras& extras,
                          const Observer& observer, const KeepFrame& keep, int at_once) {
  const int first = job.drawn().frame;
  if (extras.labels) check_series_labels(*extras.labels, series.frames[first].grid);
  if (job.reference.is_mean) require_frames_in_one_place(series);
  const bool is_joint = needs_all_motions(job);
  FramePasses passes(device, series, observer, at_once, is_joint ? joint_passes(job) : 1);
  const SeriesWork work{job, series, extras.mask, passes};
  const std::vector<int> order = passes.order_from(first);
  SeriesProducts products(work, extras.labels, order);
  const TakeFrame take = [&](Device& own, FramePasses::Visit visit, FoundFrame found) {
    const Named<ChannelVolumes>& volume = visit.volume;
    if (visit.frame == job.reference.frame && volume.padding && job.reading.note)
      job.reading.note(fmt::format("{}: {}", volume.name, padding_note(padded_voxels(volume), *volume.padding)));
    if (found.row.grade == Grade::Failed)
      observer.warn(fmt::format("frame {} likely failed. {}", visit.frame, found.row.messages[0]));
    keep(own, products.make(own, std::move(visit), std::move(found)));
  };
  if (is_joint) {
    MotionStore store(work.grid(), passes.frames(), job.folder, job.settings.options().align == Align::Rigid);
    const auto finder =
        takes_rigid_fit(device, job, series) ? fitting_finder(work, store) : tracking_finder(work, store);
    find_jointly(work, *finder, store, order, take);
  } else {
    follow_frames(work, take);
  }
  return products.finish();
}

}  // namespace voxflow
