#pragma once

#include "io/image/read.h"
#include "io/transform/conventions.h"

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
};

/// Writes the same map from fixed to moving points in another convention. It needs no device.
void run_conversion(const ConvertJob& job, const Warn& warn);

}  // namespace voxflow
