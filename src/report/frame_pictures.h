#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "report/shading.h"

namespace voxflow {

/// One plane through one frame. The pictures are `data:` addresses.
struct FramePlane {
  SliceStack stack;  ///< Without its slice.
  std::string before;
  std::string after;
  std::string contours{};  ///< Of the labels in the frame as it was taken; empty without any.
};

/// Three planes through some of a series' frames, before and after their correction. However many frames there are,
/// it keeps a bounded number of small pictures.
class FramePictures {
 public:
  /// The planes follow the axes of `grid`, and meet at `center`.
  FramePictures(const Grid& grid, const Vec3& center, int frames);

  /// On any thread. The first frame sets the grey scale of all. Some poor ones are kept between the evenly spaced.
  void add(int frame, bool is_poor, const Volume& before, const Volume& after, const std::optional<Image>& labels);

  std::map<int, std::vector<FramePlane>> by_frame() const;

 private:
  std::vector<SliceStack> cut(const Volume& before, const Volume& after, const std::optional<Image>& labels) const;

  std::vector<Grid> planes_;
  int step_;
  std::once_flag shaded_;
  std::optional<Shading> shading_;
  std::mutex mutex_;
  std::map<int, std::vector<FramePlane>> even_;
  std::map<int, std::vector<FramePlane>> poor_;
};

}  // namespace voxflow
