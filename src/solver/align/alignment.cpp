#include "solver/align/alignment.h"

#include <fmt/core.h>

#include "core/geometry/closest_affine.h"
#include "core/geometry/overlap.h"
#include "solver/align/pose_search.h"
#include "solver/align/pose_starts.h"

namespace voxflow {
namespace {

/// Points are drawn from the fixed volume, unless most of them would miss the moving one.
bool should_draw_from_moving(const Region& fixed, const Region& moving) {
  if (fixed.is_solid() != moving.is_solid()) return fixed.is_solid();
  double share = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (!fixed.is_flat(axis) && !moving.is_flat(axis)) share *= moving.extent[axis] / fixed.extent[axis];
  }
  return share < 0.5;
}

std::optional<AlignedVolume> unless_constant(Device& device, ImagePyramid& pyramid) {
  const MaskedImage voxels = pyramid.at(pyramid.grid().size);
  const Mass mass = measure_mass(device, voxels);
  if (mass.contrast == 0) return std::nullopt;
  return AlignedVolume{voxels, {pyramid.grid(), mass}, mass.contrast};
}

std::optional<Affine> search_either_way(const Problem& problem) {
  const std::optional<AlignedVolume> fixed = unless_constant(problem.device, problem.fixed);
  const std::optional<AlignedVolume> moving = unless_constant(problem.device, problem.moving);
  if (!fixed || !moving) return std::nullopt;
  if (!should_draw_from_moving(fixed->region, moving->region)) return search_pose(problem, *fixed, *moving);
  const std::optional<Affine> backwards = search_pose(problem, *moving, *fixed);
  return backwards ? std::optional(inverse(*backwards)) : std::nullopt;
}

std::optional<Affine> alignment_of_start(const Pair& pair) {
  if (const Affine* affine = std::get_if<Affine>(&pair.start)) return *affine;
  const Field* field = std::get_if<Field>(&pair.start);
  if (field == nullptr) return std::nullopt;
  if (!overlap(pair.fixed.grid, field->grid, {})) throw UnusableStart("it does not overlap the fixed volume");
  return closest_affine(*field);
}

}  // namespace

Affine find_alignment(const Problem& problem) {
  const Grid fixed = problem.fixed.grid();
  const Grid moving = problem.moving.grid();
  if (problem.options.align == Align::None) return {};
  if (problem.options.align == Align::Center) return {.offset = moving.center() - fixed.center()};
  return search_either_way(problem).value_or(plain_start(fixed, moving));
}

Affine checked_alignment(const Pair& pair, const std::function<Affine()>& find) {
  const std::optional<Affine> given = alignment_of_start(pair);
  if (given && !(determinant(given->linear) > 0)) throw UnusableStart("it mirrors or flattens space");
  const Affine alignment = given ? *given : find();
  if (overlap(pair.fixed.grid, pair.moving.grid, alignment)) return alignment;
  throw NoOverlap(
      fmt::format("the volumes do not overlap{}: the fixed one spans {}, and the moving one {}; use --align",
                  given ? " after --init" : "", describe_extent(pair.fixed.grid), describe_extent(pair.moving.grid)));
}

}  // namespace voxflow
