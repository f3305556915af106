#pragma once

#include "io/image/image.h"

namespace voxflow {

/// Whether NIfTI keeps these channels together, as RGB or RGBA.
bool is_nifti_colour(const ImageLayout& layout);

/// What a NIfTI file holds, if it holds vectors.
VectorMeaning meaning_of(const NiftiIntent& intent);

/// Sets what the values are, in a header that has its sizes, type and scaling.
void read_quantity(const NiftiIntent& intent, ImageHeader& header);

NiftiIntent intent_of(Convention convention);

/// The code that fits the layout's quantity, and its name where that code alone would say something else.
NiftiIntent intent_of(const ImageLayout& layout);

}  // namespace voxflow
