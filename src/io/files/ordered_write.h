#pragma once

#include <functional>
#include <vector>

#include "os/descriptor.h"

namespace voxflow {

/// Writes `piece(0)` to `piece(count - 1)` in that order, and makes them on the usable cores meanwhile.
void write_in_order(const Descriptor& file, std::size_t count,
                    const std::function<std::vector<std::byte>(std::size_t)>& piece);

}  // namespace voxflow
