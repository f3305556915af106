#include "report/frame_pictures.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

constexpr int most_even_frames = 100;
constexpr std::size_t most_poor_frames = 20;
constexpr int most_plane_pixels = 160;

Grid plane_across(Grid grid, int through, const Vec3& center) {
  Vec3 first;
  first[through] = std::clamp(std::round(grid.world_to_index()(center)[through]), 0.0, grid.size[through] - 1.0);
  grid.origin = grid.index_to_world()(first);
  grid.size[through] = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] <= most_plane_pixels) continue;
    grid.spacing[axis] *= (grid.size[axis] - 1.0) / (most_plane_pixels - 1);
    grid.size[axis] = most_plane_pixels;
  }
  return grid;
}

}  // namespace

FramePictures::FramePictures(const Grid& grid, const Vec3& center, int frames)
    : step_((frames + most_even_frames - 1) / most_even_frames) {
  const Grid upright = canonical(grid);
  for (const int through : {2, 1, 0}) {
    const Grid plane = plane_across(upright, through, center);
    if (std::ranges::count(plane.size, 1) == 1) planes_.push_back(plane);
  }
}

// A plane is cut as the fixed volume of a pair that did not move.
std::vector<SliceStack> FramePictures::cut(const Volume& before, const Volume& after,
                                           const std::optional<Image>& labels) const {
  std::vector<SliceStack> stacks;
  for (const Grid& plane : planes_) {
    const Volume blank(plane);
    const Field still(plane);
    RegisteredPair taken{blank, before, still, blank};
    if (labels) taken.labels = {blank, *labels};
    Slice& slice = stacks.emplace_back(cut_slices(taken)[0]).slices[0];
    slice.fixed = slice.after = cut_slices({blank, after, still, blank})[0].slices[0].before;
  }
  return stacks;
}

void FramePictures::add(int frame, bool is_poor, const Volume& before, const Volume& after,
                        const std::optional<Image>& labels) {
  if (planes_.empty()) return;
  std::call_once(shaded_, [&] { shading_.emplace(cut(before, after, {})); });
  const bool is_even = frame % step_ == 0;
  if (!is_even && !is_poor) return;
  std::vector<FramePlane> planes;
  for (SliceStack& stack : cut(before, after, labels)) {
    const Slice slice = std::move(stack.slices[0]);
    stack.slices.clear();
    const auto picture = [&](Layer layer) {
      return to_data_url(shading_.value().shades(stack, slice, layer), palette_of(layer));
    };
    planes.push_back(
        {stack, picture(Layer::Before), picture(Layer::After), labels ? picture(Layer::ContoursBefore) : ""});
  }
  const std::scoped_lock lock(mutex_);
  (is_even ? even_ : poor_)[frame] = std::move(planes);
  if (poor_.size() > most_poor_frames) poor_.erase(std::prev(poor_.end()));
}

std::map<int, std::vector<FramePlane>> FramePictures::by_frame() const {
  std::map<int, std::vector<FramePlane>> all = even_;
  all.insert(poor_.begin(), poor_.end());
  return all;
}

}  // namespace voxflow
