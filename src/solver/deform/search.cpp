#include "solver/deform/search.h"

#include <algorithm>
#include <cmath>

#include "field/folds.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/search/match.h"

namespace voxflow {
namespace {

constexpr std::size_t most_search_voxels = 300'000;
constexpr double longest_reach = 24;
constexpr double patch_noise = 0.01;
/// Among thousands of shifts some fit by chance, so a match must be good, much better than the field's, and shared.
constexpr float good_match = 0.75F;
constexpr float clear_gain = 0.3F;
constexpr int fewest_supporters = 5;
constexpr float holding_match = 0.6F;
/// A displacement that fades over a shorter way than its own length would fold.
constexpr double fading_ways = 1.5;
/// Up to this difference between neighbours, in units, the repair of folds makes room and leaves the movers in place.
constexpr double longest_slip = 10;

PatchGrid patches_for(const Level& level, double reach) {
  PatchGrid patches{};
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = level.spacing[axis];
    patches.size[axis] = std::min(spacing < 1.6 ? 5 : 3, level.fixed.size[axis]);
    patches.stride[axis] = std::max(static_cast<int>(3.4 / spacing), 1);
    patches.reach[axis] = static_cast<int>(level.free_axes[axis] * reach / spacing + 0.51);
  }
  return patches;
}

bool is_promising(const Match& match) { return match.best > good_match && match.best > match.present + clear_gain; }

bool agree(const Match& a, const Match& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(a.shift[axis] - b.shift[axis]) > 1) return false;
  }
  return true;
}

/// The promising patches around this one that found about the same shift.
int supporters(const std::vector<Match>& matches, const Size3& counts, const Size3& patch) {
  const auto at = [&](int x, int y, int z) -> const Match& { return matches[(z * counts[1] + y) * counts[0] + x]; };
  int found = -1;
  for (int z = std::max(patch[2] - 1, 0); z < std::min(patch[2] + 2, counts[2]); ++z) {
    for (int y = std::max(patch[1] - 1, 0); y < std::min(patch[1] + 2, counts[1]); ++y) {
      for (int x = std::max(patch[0] - 1, 0); x < std::min(patch[0] + 2, counts[0]); ++x) {
        if (is_promising(at(x, y, z)) && agree(at(x, y, z), at(patch[0], patch[1], patch[2]))) ++found;
      }
    }
  }
  return found;
}

Vec3 as_vector(const std::array<float, 3>& values) { return {values[0], values[1], values[2]}; }

/// Frees the surroundings of a structure that leaps through them; if they held still, the field could only fold.
void release_anchors_near_leaps(Device& device, const Level& level, const Planes& field,
                                const std::vector<Seed>& movers, std::vector<Seed>& anchors) {
  const Field present(download(device, field, {.size = field.size()}));
  const Mat3 to_units = Mat3::diagonal(level.spacing);
  std::erase_if(anchors, [&](const Seed& anchor) {
    std::size_t voxel = 0;
    for (const int axis : {2, 1, 0}) voxel = voxel * field.size()[axis] + static_cast<int>(anchor.position[axis]);
    const Vec3 held = present.at(voxel);
    return std::ranges::any_of(movers, [&](const Seed& mover) {
      const double slip = norm(as_vector(mover.displacement) - held);
      return slip > longest_slip &&
             norm(to_units * (as_vector(mover.position) - as_vector(anchor.position))) < fading_ways * slip;
    });
  });
}

}  // namespace

const Level* search_level(std::span<const Level> levels, const Options& options) {
  if (options.search == 0) return nullptr;
  const auto found = std::find_if(levels.rbegin(), levels.rend(),
                                  [](const Level& level) { return level.fixed.voxels() <= most_search_voxels; });
  return found == levels.rend() ? &levels.front() : &*found;
}

bool seed_by_search(const LevelTask& task) {
  Device& device = task.device;
  const Options& options = task.options;
  const Level& level = task.level;
  double extent = 0;
  for (int axis = 0; axis < 3; ++axis) extent = std::max(extent, level.fixed.size[axis] * level.spacing[axis]);
  const PatchGrid patches = patches_for(level, std::min(options.search * extent, longest_reach));
  const Planes unmoved = task.warped(zeros(device, level.fixed.size, 3));
  const std::vector<Match> matches = match_patches(device, task.data[0].fixed.image, unmoved, task.warped(task.field),
                                                   patches, patch_noise, options.residual == Residual::AnyContrast);

  const Size3 counts = patches.counts(level.fixed.size);
  std::vector<Seed> movers;
  std::vector<Seed> anchors;
  double farthest = 1;
  for (int i = 0; i < std::ssize(matches); ++i) {
    const Size3 patch{i % counts[0], i / counts[0] % counts[1], i / (counts[0] * counts[1])};
    Seed seed{};
    for (int axis = 0; axis < 3; ++axis) {
      seed.position[axis] = static_cast<float>(patch[axis] * patches.stride[axis] + (patches.size[axis] - 1) / 2.0);
      seed.displacement[axis] = static_cast<float>(matches[i].shift[axis] * level.spacing[axis]);
    }
    if (is_promising(matches[i]) && supporters(matches, counts, patch) >= fewest_supporters) {
      movers.push_back(seed);
      farthest =
          std::max<double>(farthest, std::hypot(seed.displacement[0], seed.displacement[1], seed.displacement[2]));
    } else if (matches[i].present > holding_match && !is_promising(matches[i])) {
      anchors.push_back(seed);
    }
  }
  if (!movers.empty()) {
    release_anchors_near_leaps(device, level, task.field, movers, anchors);
    plant_seeds(device, movers, anchors, fading_ways * farthest, level.spacing, task.field);
    if (!options.allow_folds) repair_folds(device, task.field, level.spacing);
  }
  return !movers.empty();
}

}  // namespace voxflow
