#pragma once

#include "core/image/channels.h"
#include "field/apply.h"
#include "report/frame_table.h"
#include "solver/tracker.h"

namespace voxflow {

/// The reference, the frames after it, and then those before it, backwards. In a cycle, each way goes half round.
std::vector<int> outward_order(int count, int reference, bool is_cyclic);
/// How many steps of that order lie between the reference and the frame; negative on the way backwards.
int offset_from(int reference, int frame, int count, bool is_cyclic);

/// Over the voxels of `grid`, which is a field's own.
Displacements displacements_in(const Transform& motion, const Grid& grid);

/// Runs `solve`, with the names of the frame and the mask in its errors.
Registration naming_frame(const Named<ChannelVolumes>& frame, const std::string& mask_name,
                          const std::function<Registration()>& solve);

/// With the verdict and its messages, but no source, labels or displacements yet.
FrameRow judged_row(const Registration& result, const std::vector<std::string>& warnings);

/// The frame warped onto the reference's grid. The reference only has its padding filled; without any, it is returned
/// as it is.
Applied corrected_frame(Device& device, const Image& frame, bool is_reference, const Transform& motion,
                        const Grid& grid, ApplyOptions options);

/// Throws a DataError unless it is a label map that meets the reference frame.
void check_series_labels(const Named<Image>& labels, const Grid& reference);

/// The labels on a frame's grid, and their volumes there. The chain leads from the frame to the labels.
std::pair<Image, std::vector<LabelVolume>> carried_labels(Device& device, const Named<Image>& labels,
                                                          const Chain& chain, const Grid& grid);

}  // namespace voxflow
