#include "series/motion_finder.h"

namespace voxflow {

std::vector<Volume> warped_channels(Device& device, const ChannelVolumes& frame, const Transform& motion,
                                    const Grid& grid) {
  std::vector<Volume> channels{frame};
  channels.insert(channels.end(), frame.further.begin(), frame.further.end());
  for (Volume& channel : channels) channel = Volume(apply_chain(device, {motion}, channel, grid, {.fill = NAN}).image);
  return channels;
}

}  // namespace voxflow
