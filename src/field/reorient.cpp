#include "field/reorient.h"

#include <algorithm>

#include "core/parallel.h"
#include "field/compose.h"

namespace voxflow {
namespace {

/// Where a stored value stands in a matrix. A vector is the first column.
struct MatrixEntry {
  int row;
  int column;
};

int component_count(const ImageLayout& layout) { return layout.channels > 1 ? layout.channels : layout.frames; }

/// Of the last values in a voxel, as NRRD's masked tensors start with a confidence. None if their number does not fit.
std::vector<MatrixEntry> entries_of(Quantity quantity, int count) {
  if (!is_tensor(quantity)) {
    if (count == 2) return {{0, 0}, {1, 0}};
    if (count == 3) return {{0, 0}, {1, 0}, {2, 0}};
  } else if (quantity == Quantity::tensor_mrtrix) {
    if (count == 6) return {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
  } else {
    if (count == 3) return {{0, 0}, {0, 1}, {1, 1}};
    if (count == 6 || count == 7) return {{0, 0}, {0, 1}, {0, 2}, {1, 1}, {1, 2}, {2, 2}};
    if (count == 9 || count == 10) return {{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}, {2, 0}, {2, 1}, {2, 2}};
  }
  return {};
}

/// The rotation that a chain makes at each voxel of a grid.
class LocalRotation {
 public:
  LocalRotation(Device& device, const Chain& chain, Grid grid) : to_index_(grid.world_to_index().linear) {
    // A single slice gets two neighbours, or it would have no derivative across it.
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.size[axis] > 1) continue;
      margin_[axis] = 1;
      grid.size[axis] = 3;
      grid.origin = grid.origin - grid.spacing[axis] * grid.direction.column(axis);
    }
    field_ = compose_chain(device, chain, grid);
  }

  Mat3 at(Size3 voxel) const {
    for (int axis = 0; axis < 3; ++axis) voxel[axis] += margin_[axis];
    const Mat3 gradient = Mat3::from_columns(slope(voxel, 0), slope(voxel, 1), slope(voxel, 2)) * to_index_;
    return polar_factor(Mat3{} + gradient);
  }

 private:
  Vec3 displacement(const Size3& voxel) const {
    const Size3& size = field_.grid.size;
    const std::size_t index = (static_cast<std::size_t>(voxel[2]) * size[1] + voxel[1]) * size[0] + voxel[0];
    return field_.at(index);
  }

  /// A central difference, and a one-sided one at the borders.
  Vec3 slope(const Size3& voxel, int axis) const {
    Size3 before = voxel;
    Size3 after = voxel;
    before[axis] = std::max(voxel[axis] - 1, 0);
    after[axis] = std::min(voxel[axis] + 1, field_.grid.size[axis] - 1);
    return (1.0 / (after[axis] - before[axis])) * (displacement(after) - displacement(before));
  }

  Mat3 to_index_;
  Size3 margin_{};
  Field field_;
};

/// The vectors or tensors of one frame of an image of floats or doubles, which are turned in place.
class DirectedValues {
 public:
  DirectedValues(const Image& image, int frame, Quantity wanted)
      : from_(entries_of(image.quantity, component_count(image))),
        to_(entries_of(wanted, component_count(image))),
        is_tensor_(is_tensor(wanted)) {
    const int count = component_count(image);
    for (int component = count - static_cast<int>(from_.size()); component < count; ++component)
      components_.push_back(image.channels > 1 ? image.volume(frame, component) : image.volume(component));
  }

  bool all_equal(std::size_t voxel, double fill) const {
    return std::ranges::all_of(components_, [&](const Pixels& values) {
      return static_cast<float>(get(values, voxel)) == static_cast<float>(fill);
    });
  }

  void turn(std::size_t voxel, const Mat3& rotation) const {
    Mat3 value = 0 * Mat3{};
    for (std::size_t at = 0; at < from_.size(); ++at) {
      const auto [row, column] = from_[at];
      value[row][column] = get(components_[at], voxel);
      // Of a symmetric tensor, one triangle is stored.
      if (is_tensor_ && from_.size() < 9) value[column][row] = value[row][column];
    }
    value = is_tensor_ ? rotation * value * transpose(rotation) : rotation * value;
    for (std::size_t at = 0; at < to_.size(); ++at) set(components_[at], voxel, value[to_[at].row][to_[at].column]);
  }

 private:
  static double get(const Pixels& values, std::size_t voxel) {
    return values.type == PixelType::float32 ? values.get<float>(voxel) : values.get<double>(voxel);
  }

  static void set(const Pixels& values, std::size_t voxel, double value) {
    values.type == PixelType::float32 ? values.set(voxel, static_cast<float>(value)) : values.set(voxel, value);
  }

  std::vector<MatrixEntry> from_;
  std::vector<MatrixEntry> to_;
  bool is_tensor_;
  std::vector<Pixels> components_;
};

/// `to_lps` takes the image's components to LPS.
void reorient(Image& image, const Mat3& to_lps, const LocalRotation& rotation, Quantity wanted, double fill) {
  std::vector<DirectedValues> frames;
  const int count = image.channels > 1 ? image.frames : 1;
  frames.reserve(count);
  for (int frame = 0; frame < count; ++frame) frames.emplace_back(image, frame, wanted);
  const Mat3 from_lps = transpose(component_axes(wanted, image.grid));
  const Size3& size = image.grid.size;
  parallel_for(size[2], [&](std::size_t z) {
    std::size_t voxel = z * size[0] * size[1];
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x, ++voxel) {
        if (std::ranges::all_of(frames, [&](const DirectedValues& frame) { return frame.all_equal(voxel, fill); }))
          continue;
        // The chain leads from the output to the input, and the values come the other way.
        const Mat3 turn = from_lps * transpose(rotation.at({x, y, static_cast<int>(z)})) * to_lps;
        for (const DirectedValues& frame : frames) frame.turn(voxel, turn);
      }
    }
  });
  image.quantity = wanted;
  image.measurement_frame = {};
  if (is_tensor(wanted) && image.channels == 6 && image.tensor_rows == TensorRows::none &&
      wanted != Quantity::tensor_mrtrix)
    image.tensor_rows = TensorRows::upper;
}

}  // namespace

bool can_reorient(const ImageLayout& layout) {
  return is_directed(layout.quantity) && !entries_of(layout.quantity, component_count(layout)).empty();
}

Applied apply_and_reorient(Device& device, const Chain& chain, const Image& input, const Grid& grid,
                           const ApplyOptions& options, Quantity wanted) {
  // Integers are rounded once, after the turn.
  const PixelType type = options.type.value_or(input.type);
  ApplyOptions unrounded = options;
  unrounded.type = is_integer(type) ? PixelType::float64 : type;
  unrounded.fill = options.fill.value_or(0);
  Applied applied = apply_chain(device, chain, input, grid, unrounded);
  reorient(applied.image, component_axes(input.quantity, input.grid) * input.measurement_frame,
           LocalRotation(device, chain, grid), wanted, *unrounded.fill);
  if (!is_integer(type)) return applied;
  ImageLayout layout = applied.image;
  layout.type = type;
  const Image rounded = allocate_image(layout);
  applied.clipped +=
      copy_pixels({applied.image.data.get(), PixelType::float64}, {rounded.data.get(), type}, layout.values());
  applied.image = rounded;
  return applied;
}

}  // namespace voxflow
