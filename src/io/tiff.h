#pragma once

#include "core/error.h"
#include "io/image.h"
#include "io/tiff_description.h"

namespace voxflow {

/// Each page is a slice.
ImageFile open_tiff(const std::filesystem::path& path, const Warn& warn);

/// One file of a folder of slices, whose description may speak of the whole stack.
struct TiffSlice {
  ImageFile image;
  TiffDescription description;
};

TiffSlice open_tiff_slice(const std::filesystem::path& path);

/// Sets the spacing of a header whose size is set. What the description lacks is filled in, and marked as such.
void set_tiff_spacing(ImageHeader& header, const TiffDescription& description);

}  // namespace voxflow
