#pragma once

#include "io/image/tiff/tiff_description.h"

namespace voxflow {

bool is_ome_xml(std::string_view text);

/// Describes the one Image that has planes in the file. Refuses a file with several.
TiffDescription parse_ome(std::string_view xml, const TiffContext& context);

}  // namespace voxflow
