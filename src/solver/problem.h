#pragma once

#include "solver/image_pyramid.h"
#include "solver/registration.h"

namespace voxflow {

/// What the stages of one registration share.
struct Problem {
  Device& device;
  const Options& options;
  const std::vector<Level>& levels;
  const Workspace& workspace;
  ImagePyramid& fixed;
  ImagePyramid& moving;
  const Observer& observer;
};

}  // namespace voxflow
