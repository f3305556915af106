#pragma once
// A field of voxflow's holds its alignment, where ANTs keeps that in a file of its own. These tell the two apart.

#include <string>

#include "core/image/volume.h"

namespace voxflow {

/// The remark of a field that `ends_at_border`.
inline constexpr std::string_view warp_remark = "voxflow-warp-1";

/// A remark for the field's header, by which `holds_alignment` knows `alignment` however large the deformation is.
std::string alignment_remark(const Field& field, const Affine& alignment);

/// Whether the field does what `map` does, and deforms besides. Without such a remark, its affine part decides.
bool holds_alignment(const Field& field, std::string_view remark, const Affine& map);

}  // namespace voxflow
