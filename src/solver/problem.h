#pragma once

#include <span>

#include "solver/pyramid/image_pyramid.h"
#include "solver/registration.h"

namespace voxflow {

struct ChannelPyramids {
  ImagePyramid fixed;
  ImagePyramid moving;
  double weight;  ///< Against the first channel's 1.
};

/// What the stages of one registration share.
struct Problem {
  Device& device;
  const Options& options;
  const std::vector<Level>& levels;
  const Workspace& workspace;
  ImagePyramid& fixed;
  ImagePyramid& moving;
  const Observer& observer;
  std::span<ChannelPyramids> further_channels{};
  const Field* initial_field = nullptr;
};

}  // namespace voxflow
