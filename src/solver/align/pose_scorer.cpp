#include "solver/align/pose_scorer.h"

#include <algorithm>
#include <cmath>

#include "ops/basic/arithmetic.h"
#include "ops/basic/reduce.h"
#include "ops/image/intensity.h"
#include "ops/image/pyramid.h"
#include "solver/pyramid/levels.h"

namespace voxflow {
namespace {

constexpr double coarsest_voxels_across = 16;
constexpr double most_octaves = 3;
constexpr double most_points = 1 << 17;
constexpr double fewest_points = 2048;
/// A slice or a small volume gets several points for each voxel, or its few bins would bias the stretch.
constexpr double fewest_final_points = 1 << 15;

/// Coarse to fine, about an octave apart.
std::vector<double> plan_spacings(const Region& source, const Region& target) {
  std::array<double, 3> extents = source.extent.values;
  std::ranges::sort(extents);
  const double native = std::max(source.grid.finest_spacing(), target.grid.finest_spacing());
  const double width = extents[1] > 0 ? extents[1] : extents[2];
  const double coarsest = std::max(width / coarsest_voxels_across, native);
  const double octaves = std::min(std::log2(coarsest / native), most_octaves);
  const int steps = static_cast<int>(std::ceil(octaves - 0.3));
  std::vector<double> spacings{coarsest};
  for (int step = 1; step <= steps; ++step) spacings.push_back(coarsest / std::exp2(octaves * step / steps));
  return spacings;
}

/// A bin spans a set share of the intensity's standard deviation, as long as there are points to fill the histogram.
/// Narrower bins would let the parts that fit best outvote the rest, where the anatomy has also deformed.
int bins_for(std::size_t points, double contrast) {
  constexpr double bins_per_deviation = 4;
  const double most = std::min<double>(std::cbrt(points), MutualInformation::most_bins);
  return static_cast<int>(std::lround(std::min(bins_per_deviation / contrast, most)));
}

/// Blur leaves small bright spots so faint that all would fall into one bin.
void stretch(Device& device, Planes& image) {
  const Statistics found = reduce(device, image);
  if (found.greatest - found.least > 0.5) return;
  const Planes values = device.lease(image.size(), 1);
  combine(device, 1, image, 0, image, values);
  image = device.lease_like(image);
  normalise(device, values, found.least, found.greatest, image);
}

}  // namespace

PoseScorer::PoseScorer(Device& device, const AlignedVolume& source, const AlignedVolume& target)
    : device_(device),
      spacings_(plan_spacings(source.region, target.region)),
      source_(pyramid_of(source)),
      target_(pyramid_of(target)),
      mutual_information_(device) {}

MaskedImage PoseScorer::reduced(const MaskedImage& from, const Size3& size) {
  if (size == from.image.size()) return from;
  return {reduce_resolution(device_, from.image, size),
          from.mask ? reduce_resolution(device_, from.mask, size) : Planes{}};
}

PoseScorer::Pyramid PoseScorer::pyramid_of(const AlignedVolume& volume) {
  return {volume.region, volume.contrast, reduced(volume.voxels, coarsened(volume.region.grid, spacings_.back()).size)};
}

Size3 PoseScorer::samples_at(double spacing) const {
  const double voxels = source_.region.voxels_at(spacing);
  const double native = source_.region.voxels_at(0);
  const double fewest =
      spacing == spacings_.back() ? std::min(fewest_final_points, 16 * native) : std::min(fewest_points, native);
  return samples_size(static_cast<std::size_t>(std::clamp(voxels, fewest, most_points)));
}

void PoseScorer::enter_level(int level) {
  if (spacing_ == spacings_[level]) return;
  spacing_ = spacings_[level];
  source_.level = target_.level = {};
  samples_ = {};
  for (Pyramid* pyramid : {&source_, &target_}) {
    const Grid grid = coarsened(pyramid->region.grid, spacing_);
    pyramid->level = reduced(pyramid->finest, grid.size);
    if (level == 0) stretch(device_, pyramid->level.image);
    pyramid->world_to_level = grid.world_to_index();
  }
  samples_ = device_.lease(samples_at(spacing_), 2);
  draw_samples(device_, source_.level, source_.world_to_level * source_.region.cube_to_world, samples_);
  const std::size_t points = voxel_count(samples_.size());
  bins_ = {bins_for(points, source_.contrast), bins_for(points, target_.contrast)};
}

std::vector<PoseScore> PoseScorer::score(std::span<const Affine> poses, Gradient gradient) {
  const Affine& cube_to_world = source_.region.cube_to_world;
  std::vector<Affine> maps;
  maps.reserve(poses.size());
  for (const Affine& pose : poses) maps.push_back(target_.world_to_level * pose * cube_to_world);
  const std::vector<Information> found = mutual_information_.measure(samples_, target_.level, bins_, maps, gradient);

  std::vector<PoseScore> scores;
  scores.reserve(poses.size());
  for (std::size_t i = 0; i < poses.size(); ++i) {
    const auto& [nats, points, by_map] = found[i];
    const double overlap = points / static_cast<double>(voxel_count(samples_.size()));
    // Few points show information even between unrelated images.
    const double by_chance = 0.2 * bins_.cells() / std::max(points, 1.0);
    const Mat3 to_source = transpose(target_.world_to_level.linear * poses[i].linear);
    scores.push_back({nats,
                      overlap,
                      std::max(nats - by_chance, 0.0) * std::sqrt(overlap),
                      {to_source * by_map.linear * transpose(cube_to_world.linear), to_source * by_map.offset}});
  }
  return scores;
}

}  // namespace voxflow
