#pragma once

#include "core/error.h"
#include "field/apply.h"

namespace voxflow {

/// Takes the user's word over the header's.
void state_quantity(Image& image, Quantity quantity);

/// Warns of what resampling would do to this input that its user may not expect.
void warn_of_input(const Named<Image>& input, const ApplyOptions& options, bool chose_interpolation, const Warn& warn);

std::string clipping_warning(const std::string& name, std::size_t count, PixelType type);

/// The input at chain(x), for each voxel x of `grid`. Vectors and tensors are turned, and given as `wanted`.
Applied apply_to(Device& device, const Chain& chain, Named<Image> input, const Grid& grid, const ApplyOptions& options,
                 const Warn& warn, std::optional<Quantity> wanted = {});

}  // namespace voxflow
