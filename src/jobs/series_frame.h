#pragma once

#include "core/image/channels.h"
#include "field/apply.h"
#include "report/frame_table.h"
#include "solver/tracker.h"

namespace voxflow {

/// The reference, the frames after it, and then those before it, backwards.
std::vector<int> outward_order(int count, int reference);

Displacements displacements_in(const Field& field);

/// Follows the frames of `outward_order` to this one. `offset` counts from the reference. The row has no labels and no
/// displacements yet.
std::pair<Registration, FrameRow> track_frame(Tracker& tracker, int offset, const Named<ChannelVolumes>& frame,
                                              const std::string& mask_name, const Warn& warn);

/// The frame warped onto the reference. The reference only has its padding filled; without any, it is returned as it
/// is.
Applied corrected_frame(Device& device, const Image& frame, bool is_reference, const Field& field,
                        ApplyOptions options);

/// Throws a DataError unless it is a label map that meets the reference frame.
void check_series_labels(const Named<Image>& labels, const Grid& reference);

/// The labels in a frame, and their volumes there.
std::pair<Image, std::vector<LabelVolume>> carried_labels(Device& device, const Named<Image>& labels,
                                                          const Field& inverse);

}  // namespace voxflow
