#include "series/motion_store.h"

#include "io/files/file_fault.h"

namespace voxflow {
namespace {

/// At the centres of so many cells along each axis.
std::vector<float> sampled_motion(const Transform& motion, const Grid& grid, int cells) {
  const Size3& size = grid.size;
  const auto* const map = std::get_if<Affine>(&motion);
  std::vector<float> samples;
  for (int cell = 0; cell < cells * cells * cells; ++cell) {
    Size3 at{cell % cells, cell / cells % cells, cell / (cells * cells)};
    for (int axis = 0; axis < 3; ++axis) at[axis] = (2 * at[axis] + 1) * size[axis] / (2 * cells);
    const Vec3 vector = map != nullptr
                            ? displacement_on(grid, *map)(Vec3(at[0], at[1], at[2]))
                            : std::get<Field>(motion).at((std::size_t{1} * at[2] * size[1] + at[1]) * size[0] + at[0]);
    for (const double part : vector.values) samples.push_back(static_cast<float>(part));
  }
  return samples;
}

}  // namespace

MotionStore::MotionStore(const Grid& grid, int frames, std::filesystem::path scratch_folder, bool are_rigid)
    : grid_(grid),
      scratch_folder_(std::move(scratch_folder)),
      are_rigid_(are_rigid),
      matrices_(frames),
      samples_(frames) {}

void MotionStore::put(int frame, const Transform& motion) {
  const auto* const field = std::get_if<Field>(&motion);
  samples_[frame] = sampled_motion(motion, grid_, field != nullptr ? 10 : 2);
  if (field == nullptr) {
    matrices_[frame] = std::get<Affine>(motion);
    return;
  }
  const std::scoped_lock lock(writing_);
  naming_file(scratch_folder_, [&] {
    if (!fields_) fields_.emplace(scratch_folder_);
    fields_->file().seek(frame * field_bytes());
    fields_->file().write({field->data.get(), field_bytes()});
  });
}

Transform MotionStore::get(int frame) const {
  if (!fields_) return matrices_[frame];
  const Bytes bytes = naming_file(scratch_folder_, [&] { return fields_->read(frame * field_bytes(), field_bytes()); });
  return Field(Image{{.grid = grid_, .channels = 3, .interleaved = false}, bytes.owner()});
}

Affine MotionStore::blend_matrices(const FrameWeights& weights) const {
  Mat3 linear = 0 * Mat3{};
  Vec3 center;
  for (const auto& [frame, weight] : weights) {
    for (int row = 0; row < 3; ++row) linear[row] = linear[row] + weight * matrices_[frame].linear[row];
    center = center + weight * matrices_[frame](grid_.center());
  }
  if (are_rigid_) linear = polar_factor(linear);
  return {linear, center - linear * grid_.center()};
}

Transform MotionStore::blend(const FrameWeights& weights) const {
  if (weights.size() == 1) return get(weights[0].frame);
  if (!fields_) return blend_matrices(weights);
  Field sum(grid_);
  for (const auto& [frame, weight] : weights) {
    const Field part = std::get<Field>(get(frame));
    for (int axis = 0; axis < 3; ++axis) {
      const std::span<float> total = sum.writable(axis);
      const std::span<const float> values = part.plane(axis);
      for (std::size_t at = 0; at < total.size(); ++at) total[at] += static_cast<float>(weight) * values[at];
    }
  }
  return sum;
}

}  // namespace voxflow
