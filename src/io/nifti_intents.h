#pragma once

#include "io/conventions.h"
#include "io/written_headers.h"

namespace voxflow {

/// What a NIfTI file holds, if it holds vectors.
VectorMeaning meaning_of(const NiftiIntent& intent);

NiftiIntent intent_of(Convention convention);

}  // namespace voxflow
