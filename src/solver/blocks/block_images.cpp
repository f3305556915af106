#include "solver/blocks/block_images.h"

#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/image/blur.h"
#include "ops/image/pyramid.h"
#include "solver/deform/initial_field.h"

namespace voxflow {
namespace {

/// One volume of a pair, to be read block by block on the grid of the first channel.
struct BlockSource {
  Role role;
  int channel;
  const Volume& volume;
  const Volume* mask;
  Grid grid;

  Volume mask_around(const Grid& block) const { return Volume(cropped(*mask, box_covering(mask->grid, block, 1))); }

  bool is_on_grid() const { return canonical(volume.grid) == grid; }

  /// The largest of the boxes that raw() uploads.
  Box needed(const Box& box) const {
    Box largest = box;
    for (const Volume* source : {&volume, mask}) {
      const Box part = source != nullptr ? box_covering(source->grid, cropped(grid, box), 1) : Box{};
      if (part.voxels() > largest.voxels()) largest = part;
    }
    return largest;
  }

  Planes raw(Device& device, const Box& box, bool is_masked) const {
    const Grid block = cropped(grid, box);
    const Box stored = box_covering(volume.grid, block, is_on_grid() ? 0 : 1);
    const Buffer dense = device.allocate(stored.voxels() * sizeof(float));
    write_box(device, {volume.volume(), volume.grid.size, stored}, dense);
    const Volume part(Image{{cropped(volume.grid, stored)}, {}, volume.padding});
    const Volume mask_part = is_masked ? mask_around(block) : Volume{};
    Planes planes = device.allocate(box.size, 1);
    unpack_raw(device, dense, part, is_masked ? &mask_part : nullptr, is_on_grid() ? canonical(part.grid) : block,
               planes);
    return planes;
  }
};

std::pair<HostImage, Survey> prepared_image(const BlockJob& job, const BlockSource& source, const Volume& other) {
  const Size3& size = source.grid.size;
  // The filling of missing voxels sees no farther than this, and farther in they hardly count.
  const int halo = 8 + static_cast<int>(gaussian_weights(job.options.image_sigma, 1000).size() / 2);
  const auto padded = [&](const Box& core) { return grown(core, {halo, halo, halo}, size); };
  const std::vector<Box> cores =
      job.blocks(size, 6 * sizeof(float), [&](const Box& core) { return source.needed(padded(core)); });
  const bool has_mask = source.mask != nullptr;
  const auto parts = [&](bool is_masked) -> PlanesInParts {
    return [&, is_masked](const VisitPlanes& visit) {
      for (const Box& core : cores) visit(source.raw(job.device, core, is_masked));
    };
  };
  const Survey survey = survey_volume(
      job.device,
      {source.role, source.channel, source.volume, other, source.grid, parts(false), has_mask ? parts(true) : nullptr},
      job.options);

  const bool has_missing = survey.usable_voxels < source.grid.voxels();
  HostImage host{{size, 1}, has_missing ? HostPlanes(size, 1) : HostPlanes()};
  for (const Box& core : cores) {
    const Box box = padded(core);
    const Planes raw = source.raw(job.device, box, survey.hidden == Hidden::CutOut);
    const Grid block = cropped(source.grid, box);
    const Volume mask = has_mask ? source.mask_around(block) : Volume{};
    const MaskedImage image{job.device.allocate(box.size, 1, job.format),
                            has_missing ? job.device.allocate(box.size, 1, job.format) : Planes{}};
    prepare_image(job.device, raw, has_mask ? &mask : nullptr, block, survey, job.options.image_sigma, image,
                  job.device.allocate(box.size, 1));
    host.image.store(job.device, image.image, box, core);
    if (has_missing) host.mask.store(job.device, image.mask, box, core);
  }
  return {host, survey};
}

/// Of an image, or of a field whose vectors are then multiplied by `of_vector`.
HostPlanes reduced_planes(const BlockJob& job, const HostPlanes& full, const Size3& size,
                          const std::optional<Mat3>& of_vector = {}) {
  if (!full || (full.size() == size && !of_vector)) return full;
  const Format format = of_vector ? Format::Float : job.format;
  const Rescaling rescaling = Rescaling::reducing(full.size(), size);
  const auto needed = [&](const Box& part) { return rescaling.needs(part); };
  HostPlanes reduced(size, full.components());
  for (const Box& box : job.blocks(size, 5 * sizeof(float) * full.components(), needed)) {
    const Planes source = full.load(job.device, needed(box), format);
    const Planes target = job.device.allocate(box.size, full.components(), format);
    rescaling.part(box).apply(job.device, source, target, {job.device.allocate(source.bytes())},
                              {job.device.allocate(source.bytes())});
    if (of_vector) map_field(job.device, target, *of_vector, {0 * Mat3{}}, target);
    reduced.store(job.device, target, box, box);
  }
  return reduced;
}

}  // namespace

std::vector<Box> BlockJob::blocks(const Size3& size, std::size_t voxel_bytes,
                                  const std::function<Box(const Box&)>& needed) const {
  std::vector<Box> fitting;
  for (std::vector<Box> pending{whole(size)}; !pending.empty();) {
    const Box box = pending.back();
    pending.pop_back();
    if (budget.holds(needed(box).size, voxel_bytes) || box.voxels() == 1) {
      fitting.push_back(box);
      // Were even this too large, all of a huge volume's voxels would be listed before the first failed.
      if (box.voxels() == 1) device.require_memory(needed(box).voxels() * voxel_bytes, 0);
    } else {
      std::ranges::reverse_copy(halves(box), std::back_inserter(pending));
    }
  }
  return fitting;
}

std::vector<HostChannel> prepare_in_blocks(const BlockJob& job, const Pair& pair, const Warn& warn) {
  std::vector<HostChannel> channels;
  std::vector<SurveyedChannel> surveys;
  const auto add = [&](const Volume& fixed, const Volume& moving, double weight) {
    const auto number = static_cast<int>(channels.size());
    const auto [fixed_image, fixed_survey] = prepared_image(
        job, {Role::Fixed, number, fixed, pointer_to(pair.fixed_mask), canonical(pair.fixed.grid)}, moving);
    const auto [moving_image, moving_survey] = prepared_image(
        job, {Role::Moving, number, moving, pointer_to(pair.moving_mask), canonical(pair.moving.grid)}, fixed);
    channels.push_back({fixed_image, moving_image});
    surveys.push_back({fixed_survey, moving_survey, weight});
  };
  add(pair.fixed, pair.moving, 1);
  for (const Channel& channel : pair.further_channels) add(channel.fixed, channel.moving, channel.weight);
  const std::vector<ChannelUse> uses = plan_channels(surveys, warn);
  for (std::size_t i = 0; i < channels.size(); ++i) channels[i].use = uses[i];
  return channels;
}

HostChannel reduce_in_blocks(const BlockJob& job, const HostChannel& full, const Level& level) {
  const auto reduced = [&](const HostImage& image, const Grid& grid) {
    return HostImage{reduced_planes(job, image.image, grid.size), reduced_planes(job, image.mask, grid.size)};
  };
  return {reduced(full.fixed, level.fixed), reduced(full.moving, level.moving), full.use};
}

HostPlanes rest_in_blocks(const BlockJob& job, const Field& field, const Affine& alignment, const Level& finest) {
  const auto covering = [&](const Box& box) { return box_covering(field.grid, cropped(finest.fixed, box), 1); };
  const auto needed = [&](Box box) {
    const Size3 uploaded = canonical(cropped(field.grid, covering(box))).size;
    for (int axis = 0; axis < 3; ++axis) box.size[axis] = std::max(box.size[axis], uploaded[axis]);
    return box;
  };
  HostPlanes rest(finest.fixed.size, 3);
  for (const Box& box : job.blocks(rest.size(), 7 * sizeof(float), needed)) {
    const Field part(cropped(field, covering(box)));
    Level block = finest;
    block.fixed = cropped(finest.fixed, box);
    rest.store(job.device, rest_of(job.device, part, alignment, block), box, box);
  }
  return rest;
}

HostPlanes reduce_in_blocks(const BlockJob& job, const HostPlanes& field, const Level& finest, const Level& level) {
  return level.number == finest.number ? field : reduced_planes(job, field, level.fixed.size, level.units_from(finest));
}

}  // namespace voxflow
