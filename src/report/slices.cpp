#include "report/slices.h"

#include <algorithm>
#include <cmath>

#include "core/parallel.h"

namespace voxflow {
namespace {

constexpr int most_shown_slices = 15;
constexpr int most_slice_pixels = 256;

/// In the axes of a canonical grid.
struct Viewpoint {
  const char* name;
  int across;
  int down;
  int through;
  int down_sign;
};

constexpr std::array viewpoints{Viewpoint{"Axial", 0, 1, 2, 1}, Viewpoint{"Coronal", 0, 2, 1, -1},
                                Viewpoint{"Sagittal", 1, 2, 0, -1}};

/// Such as "L", or "LA" for a direction that leans 20 degrees or more.
std::string anatomical_letters(const Vec3& direction) {
  std::array<int, 3> axes{0, 1, 2};
  std::ranges::stable_sort(axes, std::greater(), [&](int axis) { return std::abs(direction[axis]); });
  std::string letters;
  for (const int axis : axes) {
    if (std::abs(direction[axis]) > 0.34) letters += (direction[axis] > 0 ? "LPS" : "RAI")[axis];
  }
  return letters;
}

/// Linear interpolation at one place. A grid ends half a voxel beyond its last centres.
class LinearTaps {
 public:
  LinearTaps(const Size3& size, const Vec3& index) {
    std::size_t stride = 1;
    for (int axis = 0; axis < 3; stride *= size[axis++]) {
      if (!(index[axis] >= -0.5 && index[axis] <= size[axis] - 0.5)) {
        count_ = 0;
        return;
      }
      // A neighbour that only rounding brings in must not spread its NaN.
      constexpr double rounding = 1e-4;
      const double place = std::clamp(index[axis], 0.0, size[axis] - 1.0);
      const auto low = static_cast<std::size_t>(place + rounding);
      for (int i = 0; i < count_; ++i) offsets_[i] += low * stride;
      if (const double share = place - static_cast<double>(low); share > rounding) split(stride, share);
    }
  }

  float of(const Image& image, int channel = 0) const {
    double sum = 0;
    for (int i = 0; i < count_; ++i) {
      const float voxel = image.plane(channel)[offsets_[i]];
      if (!std::isfinite(voxel) || voxel == image.padding) return NAN;
      sum += weights_[i] * voxel;
    }
    return count_ > 0 ? static_cast<float>(sum) : NAN;
  }

 private:
  void split(std::size_t stride, double share) {
    for (int i = 0; i < count_; ++i) {
      offsets_[count_ + i] = offsets_[i] + stride;
      weights_[count_ + i] = weights_[i] * share;
      weights_[i] *= 1 - share;
    }
    count_ *= 2;
  }

  std::array<std::size_t, 8> offsets_{};
  std::array<double, 8> weights_{1};
  int count_ = 1;
};

/// The id at the nearest voxel, and 0 beyond the grid.
class LabelPicker {
 public:
  explicit LabelPicker(const Image& labels)
      : ids_(labels.volume()), size_(labels.grid.size), to_index_(labels.grid.world_to_index()) {}

  double at(const Vec3& point) const {
    const Vec3 index = to_index_(point);
    std::size_t voxel = 0;
    for (int axis = 2; axis >= 0; --axis) {
      const double nearest = std::floor(index[axis] + 0.5);
      if (!(nearest >= 0 && nearest < size_[axis])) return 0;
      voxel = voxel * size_[axis] + static_cast<std::size_t>(nearest);
    }
    const double id =
        visit_pixel_type(ids_.type, [&]<typename Pixel>(Pixel) { return static_cast<double>(ids_.get<Pixel>(voxel)); });
    return std::isnan(id) ? 0 : id;
  }

 private:
  Pixels ids_;
  Size3 size_;
  Affine to_index_;
};

Slice cut_slice(const RegisteredPair& pair, const Grid& grid, const Viewpoint& view, int position) {
  const Raster<float> blank{std::min(grid.size[view.across], most_slice_pixels),
                            std::min(grid.size[view.down], most_slice_pixels)};
  Slice slice{0, blank, blank, blank, blank, blank, blank, blank};
  if (pair.confidence) slice.confidence = blank;
  std::vector<LabelPicker> labels;
  if (pair.labels) {
    labels = {LabelPicker((*pair.labels)[0]), LabelPicker((*pair.labels)[1])};
    slice.fixed_labels = slice.labels_before = slice.labels_after = {blank.width, blank.height};
  }
  const Affine to_world = grid.index_to_world();
  const Affine to_fixed = pair.fixed.grid.world_to_index() * to_world;
  const Affine to_moving = pair.moving.grid.world_to_index();
  const Affine unalign = inverse(pair.alignment);
  const Mat3 to_axes = inverse(grid.direction);
  const auto moving_at = [&](const Vec3& point) {
    return LinearTaps(pair.moving.grid.size, to_moving(point)).of(pair.moving);
  };
  Vec3 index;
  index[view.through] = position;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(to_fixed.linear[axis][view.through]) > 0.5)
      slice.index = static_cast<int>(std::lround(to_fixed(index)[axis]));
  }
  for (int y = 0; y < blank.height; ++y) {
    const int row = view.down_sign > 0 ? y : blank.height - 1 - y;
    index[view.down] = (row + 0.5) * grid.size[view.down] / blank.height - 0.5;
    for (int x = 0; x < blank.width; ++x) {
      index[view.across] = (x + 0.5) * grid.size[view.across] / blank.width - 0.5;
      const LinearTaps taps(pair.fixed.grid.size, to_fixed(index));
      const Vec3 point = to_world(index);
      const Vec3 moved = point + Vec3(taps.of(pair.field, 0), taps.of(pair.field, 1), taps.of(pair.field, 2));
      const Vec3 deformation = unalign(moved) - point;
      const Vec3 along_axes = to_axes * deformation;
      slice.fixed.at(x, y) = taps.of(pair.fixed);
      slice.before.at(x, y) = moving_at(point);
      slice.after.at(x, y) = moving_at(moved);
      slice.jacobian.at(x, y) = taps.of(pair.jacobian);
      slice.deformation.at(x, y) = norm(deformation);
      slice.rightward.at(x, y) = along_axes[view.across];
      slice.downward.at(x, y) = view.down_sign * along_axes[view.down];
      if (pair.confidence) slice.confidence.at(x, y) = taps.of(*pair.confidence);
      if (labels.empty()) continue;
      slice.fixed_labels.at(x, y) = labels[0].at(point);
      slice.labels_before.at(x, y) = labels[1].at(point);
      slice.labels_after.at(x, y) = labels[1].at(moved);
    }
  }
  return slice;
}

SliceStack cut_stack(const RegisteredPair& pair, const Grid& grid, const Viewpoint& view) {
  const Vec3 right = grid.direction.column(view.across);
  const Vec3 down = view.down_sign * grid.direction.column(view.down);
  SliceStack stack{view.name,
                   {anatomical_letters(-1 * right), anatomical_letters(right), anatomical_letters(-1 * down),
                    anatomical_letters(down)},
                   grid.size[view.across] * grid.spacing[view.across],
                   grid.size[view.down] * grid.spacing[view.down]};
  const int depth = grid.size[view.through];
  const int count = std::min(depth, most_shown_slices);
  stack.slices.resize(count);
  parallel_for(count, [&](int i) {
    stack.slices[i] = cut_slice(pair, grid, view, static_cast<int>((i + 0.5) * depth / count));
  });
  return stack;
}

}  // namespace

std::vector<SliceStack> cut_slices(const RegisteredPair& pair) {
  const Grid grid = canonical(pair.fixed.grid);
  const auto long_axes = [&](const Viewpoint& view) {
    return static_cast<int>(grid.size[view.across] > 1) + static_cast<int>(grid.size[view.down] > 1);
  };
  const int most = long_axes(std::ranges::max(viewpoints, {}, long_axes));
  std::vector<SliceStack> stacks;
  for (const Viewpoint& view : viewpoints) {
    if (long_axes(view) == most) stacks.push_back(cut_stack(pair, grid, view));
  }
  return stacks;
}

}  // namespace voxflow
