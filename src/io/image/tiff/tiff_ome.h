#pragma once

#include "io/image/tiff/tiff_description.h"

namespace voxflow {

bool is_ome_xml(std::string_view text);

/// Describes the Image that the context chooses, or else the only one that has planes in the file.
TiffDescription parse_ome(std::string_view xml, const TiffContext& context);

}  // namespace voxflow
