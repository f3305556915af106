#pragma once
// The pixels of a file that GDCM has parsed. For a helper process.

#include <gdcmFile.h>

#include <optional>

#include "core/image/pixel_type.h"
#include "os/bytes.h"

namespace voxflow::dicom {

/// Whether its pixels stand for colours. Those of a segmentation stay numbers.
bool has_palette(const gdcm::DataSet& data);

/// What `decode_pixels` gives, if that has up to 16 bits.
std::optional<PixelType> small_type(const gdcm::DataSet& data);

struct DecodedPixels {
  PixelType type;
  Bytes values;  ///< Frame after frame. Colours are red, green and blue, and lie together.
};

DecodedPixels decode_pixels(const gdcm::File& file, int frames);

}  // namespace voxflow::dicom
