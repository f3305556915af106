#include "jobs/transforms.h"

#include <fmt/core.h>

#include "core/geometry/closest_affine.h"
#include "core/geometry/overlap.h"
#include "core/geometry/same_grid.h"
#include "core/text/spelling.h"
#include "field/compose.h"
#include "field/invert.h"
#include "field/points.h"
#include "field/pointwise/spline_map.h"

namespace voxflow {
namespace {

/// How far `index` lies beyond the outermost voxels, as a share of the grid's size; a voxel is allowed for.
double share_beyond(const Size3& size, const Vec3& index) {
  double share = 0;
  for (int axis = 0; axis < 3; ++axis)
    share = std::max({share, (-1 - index[axis]) / size[axis], index[axis] / size[axis] - 1});
  return share;
}

double greatest_share_beyond(const Grid& grid, const Affine& map, const Grid& other) {
  double share = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 index((corner & 1) * (grid.size[0] - 1), (corner >> 1 & 1) * (grid.size[1] - 1),
                     (corner >> 2) * (grid.size[2] - 1));
    share = std::max(share, share_beyond(other.size, (other.world_to_index() * map * grid.index_to_world())(index)));
  }
  return share;
}

void require_reached(const Grid& grid, const Affine& so_far, const Grid& own, std::size_t number,
                     const std::string& grid_setting) {
  if (overlap(grid, own, so_far)) return;
  throw DataError(
      fmt::format("transform {} spans {}, and the output's voxels arrive outside it; check the order and {}", number,
                  describe_extent(own), grid_setting));
}

void warn_of_folded_splines(const Chain& chain, const Warn& warn) {
  for (const Transform& step : chain) {
    if (const auto* spline = std::get_if<Spline>(&step); spline && spline->is_inverted && SplineMap(*spline).folds())
      warn("a B-spline has no exact inverse, as it folds; where several points have one image, any of them is taken");
  }
}

bool keeps_slices(const Transform& step) {
  if (const auto* field = std::get_if<Field>(&step)) return field->grid.size[2] == 1;
  const auto* spline = std::get_if<Spline>(&step);
  if (spline != nullptr && spline->coefficients.grid.size[2] > 1) return false;
  const Affine& map = spline != nullptr ? spline->bulk : std::get<Affine>(step);
  return norm(map.linear[2] - Vec3(0, 0, 1)) + norm(map.linear.column(2) - Vec3(0, 0, 1)) + std::abs(map.offset[2]) <
         1e-6;
}

}  // namespace

bool is_two_dimensional(const Chain& chain) { return std::ranges::all_of(chain, keeps_slices); }

std::optional<Grid> slice_of(const Chain& chain, bool is_fixed) {
  // A matrix that stays in the plane may still be meant for a volume.
  const auto is_matrix = [](const Transform& step) { return std::holds_alternative<Affine>(step); };
  if (std::ranges::all_of(chain, is_matrix) || !is_two_dimensional(chain)) return std::nullopt;
  const auto field = std::ranges::find_if(chain, [](const auto& step) { return std::holds_alternative<Field>(step); });
  Grid slice = field == chain.end() ? Grid{} : std::get<Field>(*field).grid;
  if (!is_fixed) slice.origin = points_to_moving(chain, {slice.center()}, [](const std::string&) {}).front();
  return slice;
}

std::optional<Grid> slice_to_move_in(const Chain& chain, bool is_fixed) {
  const std::optional<Affine> map = as_affine(chain);
  const bool keeps_z = map && is_two_dimensional(chain) && map->linear[2][2] == 1 && map->offset[2] == 0;
  return keeps_z ? Grid{} : slice_of(chain, is_fixed);
}

Grid output_grid(const Named<Chain>& chain, const std::optional<Grid>& reference) {
  if (reference) return *reference;
  if (const Field* field = std::get_if<Field>(chain.empty() ? nullptr : chain.data())) return field->grid;
  throw UsageError(chain.name + " has no grid of its own; name the output's with " + setting("reference"));
}

void check_coverage(const Chain& chain, const Grid& grid, const Warn& warn, const std::string& grid_setting) {
  Affine so_far;
  for (const Transform& transform : chain) {
    const std::size_t number = &transform - chain.data() + 1;
    if (const auto* field = std::get_if<Field>(&transform)) {
      require_reached(grid, so_far, field->grid, number, grid_setting);
      if (number == 1 && !field->ends_at_border && greatest_share_beyond(grid, {}, field->grid) > 0)
        warn("the reference reaches beyond the first field, where its border's displacement stands in");
      so_far = closest_affine(*field) * so_far;
    } else if (const auto* spline = std::get_if<Spline>(&transform)) {
      const Affine after = linear_part(*spline) * so_far;
      if (const Grid& nodes = spline->coefficients.grid; nodes.size[2] > 1)
        require_reached(grid, spline->is_inverted ? after : so_far, nodes, number, grid_setting);
      so_far = after;
    } else {
      so_far = std::get<Affine>(transform) * so_far;
    }
  }
  warn_of_folded_splines(chain, warn);
}

std::optional<Affine> as_affine(const Chain& chain) {
  Affine total;
  for (const Transform& step : chain) {
    if (!std::holds_alternative<Affine>(step)) return std::nullopt;
    total = std::get<Affine>(step) * total;
  }
  return total;
}

Field as_field_on(Device& device, const Chain& chain, const Grid& grid) {
  const Field* lone = chain.size() == 1 ? std::get_if<Field>(chain.data()) : nullptr;
  Field field =
      lone != nullptr && grid_difference(lone->grid, grid).empty() ? *lone : compose_chain(device, chain, grid);
  field.grid = grid;
  return field;
}

Field invert_chain(Device& device, const Named<Chain>& chain, const std::optional<Grid>& reference, const Warn& warn) {
  const Grid grid = output_grid(chain, reference);
  if (const std::optional<Chain> back = exact_inverse(chain)) {
    warn_of_folded_splines(*back, warn);
    return compose_chain(device, *back, grid);
  }
  if (!std::holds_alternative<Field>(chain.front()))
    throw DataError(chain.name, "does not start with a field; make one field of it with 'voxflow compose' first");
  const Field field = as_field_on(device, chain, output_grid(chain, {}));
  if (!reference && greatest_share_beyond(grid, closest_affine(field), grid) > 0.2)
    warn("the field leads far off its own grid, on which the inverse lies; name the moving volume with " +
         setting("reference"));
  const auto [inverted, worst_error] = invert_field(device, field, grid);
  if (worst_error > 0.05)
    warn(fmt::format("{}: has no exact inverse, as it folds; the worst voxel is off by {:.2f} voxels", chain.name,
                     worst_error));
  return inverted;
}

std::vector<Vec3> move_points(const Chain& chain, const Named<std::vector<Vec3>>& points, bool from_fixed,
                              const Warn& warn) {
  const Warn warn_of_points = [&](const std::string& warning) { warn(points.name + ": " + warning); };
  try {
    return (from_fixed ? points_to_moving : points_to_fixed)(chain, points, warn_of_points);
  } catch (const DataError& error) {
    throw DataError(points.name, error.what());
  }
}

LabelMap on_field_grid(Device& device, const Named<LabelMap>& stored, const Grid& grid) {
  LabelMap labels = warp_labels(device, {}, stored, grid);
  if (voxels_by_label(labels)[0] == grid.voxels()) {
    throw DataError(stored.name, fmt::format("has only zeros on the field's grid; it spans {}, and the field {}",
                                             describe_extent(stored.grid), describe_extent(grid)));
  }
  return labels;
}

}  // namespace voxflow
