#pragma once

#include <vector>

#include "solver/align/region.h"

namespace voxflow {

/// The headers' alignment if the grids overlap in it, and otherwise the one that joins their centres.
Affine plain_start(const Grid& from, const Grid& to);

/// The headers' alignment, and the shifts that join the grids' centres and the centres of mass.
std::vector<Affine> likely_starts(const Region& source, const Region& target);

/// Shifts that put the source at evenly spread places in the target, up to well beyond its border.
/// They are about `step` millimetres apart.
std::vector<Affine> shifted_starts(const Region& source, const Region& target, double step);

/// The joined centres of mass, and the same shifted along the body's long axis by up to half the longer volume.
std::vector<Affine> starts_along_body(const Region& source, const Region& target);

/// Poses with this linear part that put the source at and around the target's centre.
std::vector<Affine> centred_starts(const Mat3& linear, const Region& source, const Region& target);

/// The rotations that lay the source's axes on the target's, but for any that is near the headers'. A slice stays in
/// its plane.
std::vector<Mat3> quarter_turns(const Region& source, const Region& target);

/// The start itself, and the same turned either way about each of the source's axes.
std::vector<Affine> turned_starts(const Affine& start, const Region& source);

}  // namespace voxflow
