#pragma once

#include <vector>

#include "solver/align/region.h"

namespace voxflow {

/// The headers' alignment if the grids overlap in it, and otherwise the one that joins their centres.
Affine plain_start(const Grid& from, const Grid& to);

/// The headers' alignment, and the shifts that join the grids' centres and the centres of mass.
std::vector<Affine> likely_starts(const Region& source, const Region& target);

/// Shifts that put the source at evenly spread places in the target, up to well beyond its border.
std::vector<Affine> shifted_starts(const Region& source, const Region& target);

/// The start itself, and the same turned either way about each of the source's axes.
std::vector<Affine> turned_starts(const Affine& start, const Region& source);

}  // namespace voxflow
