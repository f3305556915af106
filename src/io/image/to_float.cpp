#include "io/image/to_float.h"

#include "core/image/float_range.h"
#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/image/padding.h"

namespace voxflow {
namespace {

/// In a wider type only if the values call for it, as those of a CT that uses all 16 bits can.
Image as_integers(const Image& floats, PixelType type) {
  ImageLayout layout = floats;
  layout.type = type;
  Image image = allocate_image(layout);
  const bool fits = copy_pixels({floats.data.get()}, {image.data.get(), type}, image.values()) == 0;
  return fits ? image : type == PixelType::int32 ? floats : as_integers(floats, PixelType::int32);
}

/// As floats, unless those would spoil the values.
Image scaled(const Image& stored, const ImageHeader& header) {
  if (header.slope == 1 && header.intercept == 0) return stored;
  const std::size_t count = stored.values();
  const bool fits = !float_fault(stored.pixels(), count, header.slope, header.intercept, header.slope == 1);
  ImageLayout layout = stored;
  layout.type = fits ? PixelType::float32 : PixelType::float64;
  Image image = allocate_image(layout);
  if (fits) {
    convert_to_floats(stored.pixels(), header.slope, header.intercept,
                      {reinterpret_cast<float*>(image.data.get()), count});
    return image;
  }
  copy_pixels(stored.pixels(), image.pixels(), count);
  for (double& value : std::span(reinterpret_cast<double*>(image.data.get()), count))
    value = header.slope * value + header.intercept;
  return image;
}

}  // namespace

void channel_as_floats(const ImageHeader& header, const Bytes& voxels, int frame, int channel,
                       std::span<float> values) {
  convert_to_floats(header.volume_in(voxels.data(), frame, channel), header.slope, header.intercept, values);
}

Volume volume_from(const ImageHeader& header, const Bytes& voxels, bool refuses_rounding) {
  if (const std::optional<std::string> fault = float_fault(header.volume_in(voxels.data(), 0, 0), header.grid.voxels(),
                                                           header.slope, header.intercept, refuses_rounding))
    throw FileFault("{}", *fault);
  // Floats that need no scaling stay where they were read to.
  const bool is_scaled = header.slope != 1 || header.intercept != 0;
  Volume volume = is_scaled ? Volume(header.grid) : Volume(Image{header, voxels.owner()});
  if (is_scaled) channel_as_floats(header, voxels, 0, 0, volume.writable());
  volume.padding = find_padding(volume.voxels(), header.padding);
  return volume;
}

Image image_from(const ImageHeader& header, const Bytes& voxels) {
  const Image stored{header, voxels.owner()};
  Image image = header.whole_type ? as_integers(stored, *header.whole_type) : scaled(stored, header);
  image.padding = find_padding(image, header.padding);
  return image;
}

ChannelChoice choice_for(const ImageHeader& header, const std::optional<ChannelChoice>& given) {
  if (header.channels == 1) return {};
  if (!given && !header.holds_intensities()) {
    throw FileFault("has {} components in each voxel, which may be vectors or tensors; if they are channels, say {}",
                    header.channels, setting("channel", "all"));
  }
  const ChannelChoice choice =
      given.value_or(ChannelChoice{header.is_colour() ? ChannelChoice::Kind::brightness : ChannelChoice::Kind::all});
  choice.count_among(header.channels);
  return choice;
}

ChannelVolumes channels_from(const ImageHeader& header, const Bytes& voxels, const ChannelChoice& choice,
                             bool refuses_rounding) {
  if (header.channels == 1) return {volume_from(header, voxels, refuses_rounding)};
  Image whole = image_from(header, voxels);
  whole.quantity = Quantity::scalars;
  whole.tensor_rows = TensorRows::none;
  if (const std::optional<std::string> fault = float_fault(whole.pixels(), whole.values()))
    throw FileFault("{}", *fault);
  const std::vector<Volume> volumes = chosen_channels(whole, choice);
  return {volumes[0], {volumes.begin() + 1, volumes.end()}, whole};
}

}  // namespace voxflow
