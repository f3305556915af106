#pragma once

#include <filesystem>
#include <mutex>

#include "core/chain.h"
#include "os/scratch_file.h"
#include "series/time_weights.h"

namespace voxflow {

/// A matrix or a field for each frame, all of one kind. Fields wait on the disk. Different frames may be used on
/// different threads.
class MotionStore {
 public:
  /// Blends of matrices that `are_rigid` are rigid too.
  MotionStore(const Grid& grid, int frames, std::filesystem::path scratch_folder, bool are_rigid);

  void put(int frame, const Transform& motion);
  Transform get(int frame) const;
  /// The weighted sum of the frames' displacements.
  Transform blend(const FrameWeights& weights) const;
  /// The displacements of the same few voxels in each frame.
  const std::vector<std::vector<float>>& samples() const { return samples_; }

 private:
  std::size_t field_bytes() const { return 3 * grid_.voxels() * sizeof(float); }
  Affine blend_matrices(const FrameWeights& weights) const;

  Grid grid_;
  std::filesystem::path scratch_folder_;
  bool are_rigid_;
  std::vector<Affine> matrices_;
  std::vector<std::vector<float>> samples_;
  std::mutex writing_;
  std::optional<ScratchFile> fields_;
};

}  // namespace voxflow
