#pragma once

#include <nifti1_io.h>

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

double millimetres_per_unit(const nifti_image& image);

/// Sets the header's grid from the sform, or else the qform, or else pixdim, and warns where they disagree.
/// `image` is what ITK makes of `stored`, with stand-ins for the numbers that are missing there.
void place_nifti(ImageHeader& header, const nifti_image& image, const nifti_1_header& stored, const Warn& warn);

/// Sets the sform, the qform and their codes, and the spacing.
void set_forms(nifti_1_header& header, const Grid& grid);

}  // namespace voxflow
