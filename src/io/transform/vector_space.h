#pragma once

#include "core/image/volume.h"
#include "io/transform/conventions.h"

namespace voxflow {

/// The images that a transform joins. A convention that counts voxels needs the moving one.
struct PairGrids {
  std::optional<Grid> fixed{};
  std::optional<Grid> moving{};
};

/// From LPS millimetres to that space of an image on `grid`.
Affine coordinates_of(VectorSpace space, const Grid& grid);

/// Turns a convention's numbers into voxflow's displacements.
void decode_vectors(Field& field, const ConventionTraits& convention, const std::optional<Grid>& moving);

/// The reverse.
void encode_vectors(Field& field, const ConventionTraits& convention, const std::optional<Grid>& moving);

/// Makes the field take each point on through `map`. Linear interpolation commutes with that, so nothing is lost.
void append_affine(Field& field, const Affine& map);

}  // namespace voxflow
