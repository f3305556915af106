#pragma once
// What NIfTI has fields for, and the headers of MetaImage and NRRD hold under keys.

#include <string>

#include "io/image/image.h"
#include "io/text/key_values.h"

namespace voxflow {

/// A line for each key that has something to say, with `separator` before its value.
std::string header_keys(const FormCodes& codes, Quantity quantity, std::string_view separator);

/// After the header's grid is set.
void read_header_keys(const KeyValues& keys, ImageHeader& header);

}  // namespace voxflow
