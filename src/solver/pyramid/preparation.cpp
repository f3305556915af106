#include "solver/pyramid/preparation.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/image/blur.h"
#include "ops/image/intensity.h"
#include "solver/pyramid/shared_range.h"

namespace voxflow {
namespace {

/// In voxels. An edge has two sides, and comparing only one of them would bias it.
constexpr double rim_of_mask = 2;
/// A voxel is not compared once this share of it comes from deep in a gap. Its gradient takes far more from there.
constexpr double most_gap_share = 0.001;
/// In voxels; about what smoothing and interpolation spread on the finest level.
constexpr double gap_sigma = 0.6;
/// In voxels. A block fills missing voxels from no farther away; deeper in a gap they hardly count.
constexpr int filling_reach = 8;

/// Filled values reach their surroundings through every blur, and the other volume has none like them. So the mask
/// goes far below 0 in a gap, and any blur of it shuts out the voxels that the same blur of the image spoils.
void fill_gaps(Device& device, const Planes& raw, const Grid& grid, const Survey& survey, const Planes& mask) {
  const Vec3 spacing = (1 / grid.finest_spacing()) * grid.spacing;
  Planes distances = device.lease_like(raw);
  Planes deep = device.lease_like(mask);
  fill_missing(device, raw, spacing, distances);
  mark_gaps(device, raw, std::exchange(distances, {}), 1.01 * std::ranges::max(spacing.values), survey.air, mask, deep);
  if (survey.has_loose_gaps) return combine(device, 1, mask, -0.5, deep, mask);
  const Planes near_deep = device.lease_like(mask);
  blur(device, std::move(deep), {gap_sigma, {1, 1, 1}}, near_deep);
  combine(device, 1, mask, -0.5 / most_gap_share, near_deep, mask);
}

/// One volume of a pair, on its way to the grid where it is compared.
class InputVolume {
 public:
  InputVolume(const SolverJob& job, const Pair& pair, Role role, int channel, const Volume& volume, const Grid& grid)
      : job_(job),
        role_(role),
        channel_(channel),
        volume_(volume),
        mask_(pointer_to(role == Role::Fixed ? pair.fixed_mask : pair.moving_mask)),
        grid_(grid) {
    if (job.is_resident) dense_ = write_part(job.device, volume, whole(volume.grid.size));
  }

  Survey survey(const InputVolume& other) {
    const auto parts = [&](bool is_masked) -> PlanesInParts {
      return [this, is_masked](const VisitPlanes& visit) {
        job_.for_each_block(grid_.size, [&](const Box& box) { visit(raw(box, is_masked)); });
      };
    };
    return survey_volume(
        job_.device,
        {role_, channel_, volume_, other.volume_, grid_, parts(false), mask_ != nullptr ? parts(true) : nullptr},
        job_.options);
  }

  /// Only once.
  StoredImage prepare(const Survey& survey) {
    const Size3& size = grid_.size;
    StoredImage stored{{job_, size, 1, job_.format}};
    if (survey.usable_voxels < grid_.voxels()) stored.mask = {job_, size, 1, job_.format};
    const int halo = filling_reach + static_cast<int>(gaussian_weights(job_.options.image_sigma, 1000).size() / 2);
    job_.for_each_block(size, [&](const Box& core) {
      const Box box = grown(core, {halo, halo, halo}, size);
      const MaskedImage image = prepared(box, survey);
      stored.image.store(image.image, box, core);
      if (image.mask) stored.mask.store(image.mask, box, core);
    });
    return stored;
  }

 private:
  /// Sets the values to NaN outside the mask.
  void hide(const Grid& block, const Planes& values) const {
    const Box box = job_.covering(mask_->grid, block, 1);
    exclude(job_.device, upload_part(job_.device, *mask_, box),
            canonical(cropped(mask_->grid, box)).world_to_index() * block.index_to_world(), values);
  }

  /// Floats, with NaN where a voxel is missing or hidden.
  Planes raw(const Box& box, bool is_masked) {
    if (raw_ && is_masked == raw_is_masked_) return raw_;
    raw_ = {};
    Device& device = job_.device;
    const Grid block = cropped(grid_, box);
    const bool is_on_grid = canonical(volume_.grid) == grid_;
    const Box part = job_.covering(volume_.grid, block, is_on_grid ? 0 : 1);
    const Grid own = cropped(volume_.grid, part);
    Planes values = device.lease(canonical(own).size, 1);
    unpack(device, dense_ ? dense_ : write_part(device, volume_, part), own, values, 0, volume_.padding.value_or(NAN));
    if (!is_on_grid) {
      const Planes source = std::exchange(values, device.lease(box.size, 1));
      resample(device, source, canonical(own).world_to_index() * block.index_to_world(), {}, {}, NAN, values);
    }
    if (is_masked) hide(block, values);
    if (job_.is_resident) raw_ = values;
    raw_is_masked_ = is_masked;
    return values;
  }

  MaskedImage prepared(const Box& box, const Survey& survey) {
    Device& device = job_.device;
    const Grid block = cropped(grid_, box);
    Planes values = raw(box, survey.hidden == Hidden::CutOut);
    raw_ = {};
    dense_ = {};
    MaskedImage image{device.lease(box.size, 1, job_.format)};
    if (survey.usable_voxels < grid_.voxels()) {
      // Not leased, as no plan knows whether there will be a mask.
      image.mask = device.allocate(box.size, 1, job_.format);
      fill_gaps(device, values, block, survey, image.mask);
    }
    const double sigma = job_.options.image_sigma;
    Planes sharp = sigma > 0 ? device.lease_like(image.image) : image.image;
    normalise(device, std::exchange(values, {}), survey.low, survey.high, sharp);
    if (sigma > 0) blur(device, std::move(sharp), {sigma, {1, 1, 1}}, image.image);
    if (survey.hidden == Hidden::Context) {
      const Planes outside = zeros(device, box.size, 1);
      hide(block, outside);
      const Planes distances = device.lease_like(outside);
      fill_missing(device, outside, {1, 1, 1}, distances);
      confine(device, distances, rim_of_mask, image.mask);
    }
    return image;
  }

  const SolverJob& job_;
  Role role_;
  int channel_;
  const Volume& volume_;
  const Volume* mask_;
  Grid grid_;
  /// A resident job uploads once, and keeps the last answer of raw().
  Buffer dense_;
  Planes raw_;
  bool raw_is_masked_ = false;
};

struct InputChannel {
  InputVolume fixed;
  InputVolume moving;
  double weight;
  Looseness looseness = Looseness::None;
};

}  // namespace

PreparedPair prepare_pair(const SolverJob& job, const Pair& pair, const SolverGrids& grids, const Warn& warn,
                          const std::function<void()>& after_upload) {
  std::vector<InputChannel> channels;
  const auto add = [&](const Volume& fixed, const Volume& moving, double weight) {
    const auto number = static_cast<int>(channels.size());
    channels.push_back({{job, pair, Role::Fixed, number, fixed, grids.fixed},
                        {job, pair, Role::Moving, number, moving, grids.moving},
                        weight});
  };
  add(pair.fixed, pair.moving, 1);
  for (const Channel& channel : pair.further_channels) add(channel.fixed, channel.moving, channel.weight);
  if (after_upload) after_upload();

  PreparedPair prepared{std::vector<Comparison>(channels.size())};
  const bool shares_range = (job.options.share_range || job.options.has_one_scale) && job.options.rescale;
  double total_weight = 0;
  for (std::size_t i = 0; i < channels.size(); ++i) {
    InputChannel& channel = channels[i];
    Survey fixed = channel.fixed.survey(channel.moving);
    // Preparing a volume frees what its survey holds.
    if (!shares_range) prepared.data[i].fixed = channel.fixed.prepare(fixed);
    Survey moving = channel.moving.survey(channel.fixed);
    if (shares_range) {
      (job.options.has_one_scale ? take_moving_range : share_range)(fixed, moving);
      prepared.data[i].fixed = channel.fixed.prepare(fixed);
    }
    prepared.data[i].moving = channel.moving.prepare(moving);
    if (i == 0) prepared.ranges = {{{fixed.low, fixed.high}, {moving.low, moving.high}}};
    // A coarser grid may pass over a missing voxel.
    if (i == 0) prepared.moving_is_complete = moving.is_complete && grids.moving == canonical(pair.moving.grid);
    channel.looseness = std::max(fixed.looseness(), moving.looseness());
    const bool is_blank = fixed.is_blank() || moving.is_blank();
    if (is_blank) channel.weight = 0;
    total_weight += channel.weight;
    if (!is_blank || !warn) continue;
    warn(fmt::format("the {} volume{} is blank, so it shows no motion", fixed.is_blank() ? "fixed" : "moving",
                     channels.size() > 1 ? fmt::format(" of channel {}", i + 1) : ""));
  }
  for (const InputChannel& channel : channels)
    prepared.uses.push_back(
        {total_weight > 0 ? channel.weight / total_weight : 0, channel.looseness == Looseness::Context});
  prepared.looseness = channels[0].looseness;
  return prepared;
}

}  // namespace voxflow
