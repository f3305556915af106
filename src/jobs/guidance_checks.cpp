#include "jobs/guidance_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text/spelling.h"
#include "field/jacobian.h"
#include "field/measure/dice.h"
#include "field/points.h"
#include "solver/guide/field_samples.h"
#include "solver/guide/marks.h"

namespace voxflow {
namespace {

bool is_on_grid(const Grid& grid, const Vec3& point) { return lies_in(whole(grid.size), grid.world_to_index()(point)); }

/// A pair whose partner lies outside the moving volume becomes unplaced, as nobody can have marked it there.
void check_landmarks(Named<LandmarkPairs>& landmarks, const Pair& pair, const Warn& warn) {
  std::size_t placed = 0;
  std::vector<std::size_t> strays;
  std::vector<std::size_t> outside;
  for (std::size_t i = 0; i < landmarks.fixed.size(); ++i) {
    if (!is_placed(landmarks.fixed[i])) continue;
    ++placed;
    if (!is_on_grid(pair.moving.grid, landmarks.moving[i])) strays.push_back(i + 1);
    if (!is_on_grid(pair.fixed.grid, landmarks.fixed[i])) outside.push_back(i + 1);
  }
  if (outside.size() == placed || strays.size() == placed) {
    throw DataError(
        landmarks.name,
        fmt::format("none of the {0} landmarks lies in the {0} volume; check the order of the lists, and {1}",
                    outside.size() == placed ? "fixed" : "moving", setting("coordinates")));
  }
  for (const std::size_t number : strays) {
    landmarks.fixed[number - 1] = landmarks.moving[number - 1] = Vec3(NAN, NAN, NAN);
    std::erase(outside, number);
  }
  if (!strays.empty()) {
    warn(fmt::format("{}: {} of {} landmarks, first number {}, lie outside the moving volume, and are left out",
                     landmarks.name, strays.size(), placed, strays[0]));
  }
  if (outside.empty()) return;
  warn(fmt::format("{}: {} of {} landmarks, first number {}, lie outside the fixed volume, and guide only the start",
                   landmarks.name, outside.size(), placed, outside[0]));
}

bool marks_any_voxel(const Volume& marks) {
  return std::ranges::any_of(marks.voxels(), [](float mark) { return mark != 0; });
}

void check_labels(const LabelMaps& maps, const Pair& pair) {
  if (LabelIds(maps[0], maps[1]).in_both.empty())
    throw DataError(maps[0].name + " and " + maps[1].name, "have no label in common, so they cannot guide");
  for (const bool is_fixed : {true, false}) {
    const Named<LabelMap>& map = maps[is_fixed ? 0 : 1];
    const std::int32_t* const indices = map.indices.data();
    const Grid& grid = is_fixed ? pair.fixed.grid : pair.moving.grid;
    if (map.grid == grid || marks_any_voxel(nearest_marks(map.grid, grid, [&](std::size_t at) { return indices[at]; })))
      continue;
    throw DataError(map.name, fmt::format("has no label within the {} volume", is_fixed ? "fixed" : "moving"));
  }
}

void check_landmarks_met(const Named<LandmarkPairs>& landmarks, const Registration& result, const Warn& warn) {
  const Grid& grid = result.field.grid;
  const std::vector<Vec3> moved = points_to_moving({result.field}, landmarks.fixed, [](const std::string&) {});
  const Mat3 to_voxels = grid.world_to_index().linear * inverse(result.summary.alignment.linear);
  std::vector<std::pair<double, std::size_t>> missed;
  for (std::size_t i = 0; i < moved.size(); ++i) {
    const Vec3 apart = landmarks.moving[i] - moved[i];
    if (is_on_grid(grid, landmarks.fixed[i]) && norm(to_voxels * apart) > 1) missed.emplace_back(norm(apart), i + 1);
  }
  if (missed.empty()) return;
  const auto [distance, number] = std::ranges::max(missed);
  warn(fmt::format(
      "{}: {} landmark(s) end over a voxel from their partners, number {} by {:.3g} mm; check that they pair up",
      landmarks.name, missed.size(), number, distance));
}

void check_volume_kept(const Named<Volume>& mask, const Volume& determinants, const Warn& warn) {
  const Volume marks = mask_on(mask, determinants.grid);
  const std::span<const float> values = determinants.voxels();
  double marked = 0;
  double kept = 0;
  for (std::size_t at = 0; const float mark : marks.voxels()) {
    const float value = values[at++];
    if (mark == 0) continue;
    ++marked;
    if (std::abs(std::abs(value) - 1) <= 0.05) ++kept;
  }
  if (kept >= 0.9 * marked) return;
  warn(
      fmt::format("{}: only {:.0f}% of its voxels keep their volume to within 5%; it may be too large, or at odds with "
                  "other guidance",
                  mask.name, std::floor(100 * kept / marked)));
}

}  // namespace

void check_guidance(Pair& pair, const Options& options, const Warn& warn) {
  Guidance& guidance = pair.guidance;
  if (guidance.landmarks) check_landmarks(*guidance.landmarks, pair, warn);
  if (guidance.labels) check_labels(*guidance.labels, pair);
  if (!options.deforms()) {
    const char* const limit = ": this run does not deform, so they can at most replace a start that is far off";
    if (guidance.landmarks) warn(guidance.landmarks->name + limit);
    if (guidance.labels) warn((*guidance.labels)[0].name + " and " + (*guidance.labels)[1].name + limit);
  }
  for (const auto* mask : {&guidance.rigid_mask, &guidance.incompressible_mask}) {
    if (!*mask) continue;
    const Named<Volume>& marks = **mask;
    if (!marks_any_voxel(mask_on(marks, pair.fixed.grid)))
      throw DataError(marks.name, "marks no voxel of the fixed volume");
    if (!options.deforms()) warn(marks.name + ": acts only on the deformation, and this run has none");
  }
}

void check_guidance_met(Device& device, const Guidance& guidance, const Registration& result, const Warn& warn) {
  if (!result.options.deforms()) return;
  if (guidance.landmarks) check_landmarks_met(*guidance.landmarks, result, warn);
  if (!guidance.rigid_mask && !guidance.incompressible_mask) return;
  const Volume determinants = result.jacobian ? *result.jacobian : jacobian_of(device, result.field);
  if (guidance.rigid_mask) check_volume_kept(*guidance.rigid_mask, determinants, warn);
  if (guidance.incompressible_mask) check_volume_kept(*guidance.incompressible_mask, determinants, warn);
}

}  // namespace voxflow
