#include "io/transform/vector_space.h"

#include "core/parallel.h"
#include "io/image/placement.h"

namespace voxflow {
namespace {

/// Replaces each vector v by linear · v + at_index(voxel), in double precision.
void remap_vectors(Field& field, const Mat3& linear, const Affine& at_index) {
  if (linear == Mat3{} && at_index == Affine{0 * Mat3{}, {}}) return;
  const Size3& size = field.grid.size;
  const std::array components{field.writable(0), field.writable(1), field.writable(2)};
  parallel_for(size[2], [&](std::size_t z) {
    std::size_t at = z * size[0] * size[1];
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++at) {
        const Vec3 vector = linear * Vec3(components[0][at], components[1][at], components[2][at]) +
                            at_index(Vec3(x, y, static_cast<double>(z)));
        for (int axis = 0; axis < 3; ++axis) components[axis][at] = static_cast<float>(vector[axis]);
      }
    }
  });
}

Affine difference_of(const Affine& a, const Affine& b) { return {a.linear - b.linear, a.offset - b.offset}; }

/// stored = linear · displacement + at_index(voxel)
struct VectorCode {
  Mat3 linear;
  Affine at_index;
};

VectorCode vector_code(const Grid& grid, const ConventionTraits& convention, const std::optional<Grid>& moving) {
  const Affine to_moving = coordinates_of(convention.space, convention.counts_voxels() ? moving.value() : grid);
  const Affine unmoved = to_moving * grid.index_to_world();
  if (convention.stored == StoredAs::positions) return {to_moving.linear, unmoved};
  return {to_moving.linear, difference_of(unmoved, coordinates_of(convention.space, grid) * grid.index_to_world())};
}

}  // namespace

Affine coordinates_of(VectorSpace space, const Grid& grid) {
  if (space == VectorSpace::lps) return {};
  if (space == VectorSpace::ras) return flip_ras_lps({});
  if (space == VectorSpace::voxels) return grid.world_to_index();
  // FSL scales the indices, and counts x from the far end unless the voxel axes are left-handed ("radiological").
  Affine scaled_voxels{Mat3::diagonal(grid.spacing), {}};
  if (determinant(grid.direction) > 0) {
    scaled_voxels.linear[0][0] = -grid.spacing[0];
    scaled_voxels.offset[0] = (grid.size[0] - 1) * grid.spacing[0];
  }
  return scaled_voxels * grid.world_to_index();
}

void decode_vectors(Field& field, const ConventionTraits& convention, const std::optional<Grid>& moving) {
  const VectorCode code = vector_code(field.grid, convention, moving);
  const Mat3 back = inverse(code.linear);
  remap_vectors(field, back, Affine{-1 * back, {}} * code.at_index);
}

void encode_vectors(Field& field, const ConventionTraits& convention, const std::optional<Grid>& moving) {
  const VectorCode code = vector_code(field.grid, convention, moving);
  remap_vectors(field, code.linear, code.at_index);
}

void append_affine(Field& field, const Affine& map) {
  remap_vectors(field, map.linear, difference_of(map, {}) * field.grid.index_to_world());
}

}  // namespace voxflow
