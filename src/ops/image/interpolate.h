#pragma once

#include "core/image/pixels.h"
#include "device/device.h"

namespace voxflow {

// `positions` holds three planes of voxel indices in the source.

/// How far from a position a voxel can matter to a spline, within a float's precision.
int spline_reach(int degree);

/// The coefficients of the B-spline of degree 3 or 5 through the values of `source`, which is lost.
void prefilter_spline(Device& device, int degree, const Planes& source, const Planes& coefficients);

/// Evaluates it where `target` holds a number, and stores `outside` where it holds NaN.
void sample_spline(Device& device, int degree, const Planes& coefficients, const Planes& positions, float outside,
                   const Planes& target);

/// Copies pixels between dense buffers: the nearest one, or with `votes` the value that has the most trilinear
/// weight. `outside` is one pixel, and gives the type.
void pick(Device& device, const Buffer& source, const Size3& source_size, const Planes& positions, bool votes,
          const Pixels& outside, const Buffer& target);

}  // namespace voxflow
