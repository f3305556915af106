#pragma once

#include <filesystem>
#include <string>
#include <typeinfo>

#include "core/geometry/grid.h"

namespace voxflow {

/// An image as ITK's own ImageIO classes read and write it, to check ours against.
struct ItkImage {
  Grid grid;
  int channels = 1;
  std::string voxels;  ///< Channels are interleaved.
};

void write_with_itk(const std::filesystem::path& path, const ItkImage& image, const std::type_info& pixel,
                    bool compress);
ItkImage read_with_itk(const std::filesystem::path& path);

}  // namespace voxflow
