#pragma once

#include "core/error.h"
#include "core/text/spelling.h"
#include "field/measure/label_map.h"

namespace voxflow {

/// Whether its fields and B-splines have one slice, and its linear transforms keep z apart from x and y.
bool is_two_dimensional(const Chain& chain);
/// Of such a chain, a grid in the plane of the fixed or the moving slice.
std::optional<Grid> slice_of(const Chain& chain, bool is_fixed);
/// The same for points that are only to be moved. Any slice will do for those, if matrices leave z as it is.
std::optional<Grid> slice_to_move_in(const Chain& chain, bool is_fixed);

/// The reference, or else the grid of the chain's first transform, which must then be a field.
Grid output_grid(const Named<Chain>& chain, const std::optional<Grid>& reference);

/// Refuses a field that the grid's voxels do not reach: it most likely stands at the wrong place in the chain.
void check_coverage(const Chain& chain, const Grid& grid, const Warn& warn,
                    const std::string& grid_setting = setting("reference"));

/// The whole chain, if it is linear.
std::optional<Affine> as_affine(const Chain& chain);
/// The whole chain as one field on `grid`. A lone field on that grid is shared, not resampled.
Field as_field_on(Device& device, const Chain& chain, const Grid& grid);

/// On the output grid.
Field invert_chain(Device& device, const Named<Chain>& chain, const std::optional<Grid>& reference, const Warn& warn);

std::vector<Vec3> move_points(const Chain& chain, const Named<std::vector<Vec3>>& points, bool from_fixed,
                              const Warn& warn);

/// By the nearest voxel. Throws a DataError if that leaves only the background.
LabelMap on_field_grid(Device& device, const Named<LabelMap>& stored, const Grid& grid);

}  // namespace voxflow
