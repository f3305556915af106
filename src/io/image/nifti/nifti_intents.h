#pragma once

#include "io/image/image.h"
#include "io/image/written_headers.h"

namespace voxflow {

/// What a NIfTI file holds, if it holds vectors.
VectorMeaning meaning_of(const NiftiIntent& intent);

/// Sets what the values are, in a header that has its sizes, type and scaling.
void read_quantity(const NiftiIntent& intent, ImageHeader& header);

NiftiIntent intent_of(Convention convention);

/// The code that fits the layout's quantity, and its name where that code alone would say something else.
NiftiIntent intent_of(const ImageLayout& layout);

}  // namespace voxflow
