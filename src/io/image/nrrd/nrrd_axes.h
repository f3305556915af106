#pragma once
// What the axes of a NRRD file mean that are not in space.

#include <NrrdIO.h>  // It has no include guard, so take it from here.

#include "core/error.h"
#include "io/image/image.h"
#include "io/text/key_values.h"

namespace voxflow {

/// Between the samples of an axis. NrrdIO marks what a file leaves out with NaN, and so does this.
double nrrd_spacing(const NrrdAxisInfo& axis);

/// Whether 3D Slicer has marked the axis with this index as the frames of a sequence or a multi-volume.
bool is_sequence_axis(const NrrdAxisInfo& axis, int index, const KeyValues& keys);

/// The lines from which 3D Slicer takes the times of a sequence.
std::string sequence_keys(const WrittenImage& image);

/// Between the frames along an axis, in seconds; 0 if the file does not say, or its unit is unknown.
double nrrd_time_step(const Nrrd& nrrd, int axis, const KeyValues& keys, const Warn& warn);

/// Whether this kind of axis holds the parts of one value, such as a colour, a vector or a tensor.
bool is_component_kind(int kind);

/// What the layout's channels are if their axis is of this kind.
Quantity nrrd_quantity(int kind, const ImageLayout& layout);

/// Of the channels' axis; empty if NRRD has no kind for the quantity.
std::string_view nrrd_kind(const ImageLayout& layout, Quantity quantity);

}  // namespace voxflow
