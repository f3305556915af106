#pragma once

#include "python/call.h"
#include "solver/options/settings.h"

namespace voxflow {

/// From a dictionary of texts.
Settings settings_in(nb::handle settings);

template <typename Kind>
nb::object image_if_any(const std::optional<Kind>& image) {
  return image ? image_out(*image) : nb::none();
}

void define_series(nb::module_& module);

}  // namespace voxflow
