#include "ops/search/match.h"

#include <algorithm>
#include <cmath>

#include "ops/arguments.h"

namespace voxflow {

Size3 PatchGrid::counts(const Size3& volume) const {
  Size3 result;
  for (int axis = 0; axis < 3; ++axis) result[axis] = (volume[axis] - size[axis]) / stride[axis] + 1;
  return result;
}

std::vector<Match> match_patches(Device& device, const Planes& fixed, const Planes& unmoved, const Planes& warped,
                                 const PatchGrid& patches, double noise, bool any_contrast) {
  const Size3 counts = patches.counts(fixed.size());
  std::vector<Match> matches(voxel_count(counts));
  const Buffer results = device.scratch(matches.size() * sizeof(Match));
  // One read serves a patch's whole side.
  std::size_t reads = std::size_t{1} * patches.size[0] * patches.size[2];
  for (int axis = 0; axis < 3; ++axis) reads *= std::min(2 * patches.reach[axis] + 1, fixed.size()[axis]);
  device.launch_groups({"match", {{"STATE", fixed.format}}}, counts,
                       {fixed.layout, patches, float(noise), int{any_contrast}, fixed, unmoved, warped, results},
                       reads);
  device.read(results, std::as_writable_bytes(std::span(matches)));
  return matches;
}

void plant_seeds(Device& device, std::vector<Seed> movers, const std::vector<Seed>& anchors, double radius,
                 const Vec3& spacing, const Planes& field) {
  const auto mover_count = static_cast<int>(movers.size());
  std::vector<Seed> seeds = std::move(movers);
  seeds.insert(seeds.end(), anchors.begin(), anchors.end());
  const Buffer uploaded = device.scratch(seeds.size() * sizeof(Seed));
  device.write(uploaded, std::as_bytes(std::span(seeds)));
  device.launch({"seed"}, field.size(),
                {field.layout, per_axis(spacing), mover_count, static_cast<int>(seeds.size()),
                 float(std::pow(radius, -6)), uploaded, InOut{field}},
                seeds.size());
}

}  // namespace voxflow
