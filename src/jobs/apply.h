#pragma once

#include "core/error.h"
#include "field/apply.h"

namespace voxflow {

/// Takes the user's word over the header's.
void state_quantity(Image& image, Quantity quantity);

/// For a user who named none: `Label` for a label map, with a warning that says so, and otherwise `Linear`.
Interpolation default_interpolation(const Named<Image>& input, const Warn& warn);

/// Warns of what resampling would do to this input that its user may not expect.
void warn_of_input(const Named<Image>& input, const ApplyOptions& options, const Warn& warn);

std::string clipping_warning(const std::string& name, std::size_t count, PixelType type);

/// The input at chain(x), for each voxel x of `grid`. Vectors and tensors are turned, and given as `wanted`.
Applied apply_to(Device& device, const Chain& chain, Named<Image> input, const Grid& grid, const ApplyOptions& options,
                 const Warn& warn, std::optional<Quantity> wanted = {});

/// Likewise for a density, whose integral is kept; see apply_to_density(). Warns if it changes by more than 1%.
Applied apply_preserving_mass(Device& device, const Chain& chain, Named<Image> input, const Grid& grid,
                              const ApplyOptions& options, const Warn& warn);

}  // namespace voxflow
