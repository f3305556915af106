#include "io/image/to_float.h"

#include "core/image/float_range.h"
#include "io/files/file_fault.h"
#include "io/image/padding.h"
namespace voxflow {

void channel_as_floats(const ImageHeader& header, const Bytes& voxels, int frame, int channel,
                       std::span<float> values) {
  convert_to_floats(header.volume_in(voxels.data(), frame, channel), header.slope, header.intercept, values);
}

Volume volume_from(const ImageHeader& header, const Bytes& voxels, bool refuses_rounding) {
  if (const std::optional<std::string> fault = float_fault(header.volume_in(voxels.data(), 0, 0), header.grid.voxels(),
                                                           header.slope, header.intercept, refuses_rounding))
    throw FileFault("{}", *fault);
  Volume volume(header.grid);
  channel_as_floats(header, voxels, 0, 0, volume.writable());
  volume.padding = find_padding(volume.voxels(), header.padding);
  return volume;
}

}  // namespace voxflow
