#pragma once

#include "core/chain.h"
#include "io/image/read.h"
#include "io/transform/vector_space.h"

namespace voxflow {

struct ConvertJob {
  std::filesystem::path input;
  std::filesystem::path output;
  std::optional<Convention> from{};  ///< By default what the header states.
  Convention to = Convention::itk;
  std::filesystem::path fixed{};  ///< Only the headers of the two images are read.
  std::filesystem::path moving{};
  ReadOptions fixed_reading{};
  ReadOptions moving_reading{};
  PairGrids grids{};  ///< For an image that has no file.
};

/// Writes the same map from fixed to moving points in another convention. It needs no device.
void run_conversion(const ConvertJob& job, const Warn& warn);

/// Its first half. The job needs no output.
Transform read_converted(const ConvertJob& job, const Warn& warn);
/// Its second half. The job needs no input. ITK's convention records the alignment that a field holds.
void write_converted(const ConvertJob& job, Transform transform, const std::optional<Affine>& alignment,
                     const Warn& warn);

}  // namespace voxflow
