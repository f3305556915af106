#pragma once

#include "io/image/image.h"

namespace voxflow {

/// Whether TIFF keeps these channels together, as RGB.
bool is_tiff_colour(const ImageLayout& layout);

/// All of a TIFF file but its pixels, which follow in one run: frames, slices, and then a plane for each channel. It is
/// an ImageJ hyperstack unless the name has ".ome." or ImageJ's form cannot hold the image. Then it is OME-TIFF, and
/// BigTIFF past 4 GiB.
std::string tiff_directories(const WrittenImage& image);

}  // namespace voxflow
