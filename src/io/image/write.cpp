#include "io/image/write.h"

#include <algorithm>
#include <functional>

#include "io/files/file_fault.h"
#include "io/files/gzip.h"
#include "io/image/formats.h"
#include "io/transform/held_alignment.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

using VolumeAt = std::function<Pixels(int frame, int channel)>;

ByteSpan bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

ByteSpan bytes_of(const Pixels& dense, std::size_t count) { return {dense.data, count * pixel_bytes(dense.type)}; }

void write_interleaved(const Descriptor& file, const ImageLayout& layout, const VolumeAt& volume_at, int frame) {
  const std::size_t voxels = layout.grid.voxels();
  if (layout.channels == 1 && volume_at(frame, 0).stride == 1) return file.write(bytes_of(volume_at(frame, 0), voxels));
  constexpr int voxels_in_cache = 1 << 15;
  const Image buffer =
      allocate_image({.grid = {{voxels_in_cache, 1, 1}}, .type = layout.type, .channels = layout.channels});
  for (std::size_t start = 0; start < voxels; start += voxels_in_cache) {
    const std::size_t count = std::min<std::size_t>(voxels_in_cache, voxels - start);
    for (int channel = 0; channel < layout.channels; ++channel)
      copy_pixels(volume_at(frame, channel).from(start), buffer.volume(0, channel), count);
    file.write(bytes_of(buffer.volume(), count * layout.channels));
  }
}

/// The voxels in NIfTI's order. `copies` keeps those alive that had to be rearranged.
std::vector<ByteSpan> nifti_voxels(const ImageLayout& layout, const VolumeAt& volume_at, std::vector<Image>& copies) {
  if (is_nifti_colour(layout)) return {bytes_of(volume_at(0, 0), layout.values())};
  const TensorRows rows = layout.tensor_rows == TensorRows::none ? TensorRows::none : TensorRows::lower;
  std::vector<ByteSpan> parts;
  for (int channel = 0; channel < layout.channels; ++channel) {
    for (int frame = 0; frame < layout.frames; ++frame) {
      Pixels volume = volume_at(frame, stored_channel(rows, channel));
      if (volume.stride > 1) {
        copies.push_back(allocate_image({layout.grid, layout.type}));
        copy_pixels(volume, copies.back().volume(), layout.grid.voxels());
        volume = copies.back().volume();
      }
      parts.push_back(bytes_of(volume, layout.grid.voxels()));
    }
  }
  return parts;
}

void write_in_format(const Descriptor& file, const std::string& extension, const ImageLayout& layout,
                     const VolumeAt& volume_at, const NiftiIntent& intent, std::string_view remark) {
  if (extension == ".mha" || extension == ".nrrd") {
    file.write(bytes_of(extension == ".mha" ? metaimage_header(layout, remark) : nrrd_header(layout, remark)));
    for (int frame = 0; frame < layout.frames; ++frame) write_interleaved(file, layout, volume_at, frame);
    return;
  }
  const std::string header = nifti_header(layout, intent, remark);
  std::vector<Image> copies;
  std::vector<ByteSpan> parts = nifti_voxels(layout, volume_at, copies);
  parts.insert(parts.begin(), bytes_of(header));
  if (extension == ".nii.gz") return write_gzip(file, parts);
  for (const ByteSpan part : parts) file.write(part);
}

template <typename Write>
void write_staged(Outputs& outputs, const fs::path& path, Write write) {
  const fs::path staged = outputs.stage(path);
  naming_file(path, [&] {
    Descriptor file = Descriptor::for_writing(staged);
    write(file);
    file.close();
  });
}

void write_voxels(Outputs& outputs, const fs::path& path, const ImageLayout& layout, const VolumeAt& volume_at,
                  const NiftiIntent& intent, std::string_view remark = {}) {
  check_image_name(path);
  if (is_null_device(path)) return;
  write_staged(outputs, path, [&](const Descriptor& file) {
    write_in_format(file, extension_of(path), layout, volume_at, intent, remark);
  });
}

void write_floats(Outputs& outputs, const fs::path& path, const Grid& grid,
                  std::span<const std::vector<float>> channels, Quantity quantity, std::string_view remark) {
  for (const std::vector<float>& channel : channels) {
    if (channel.size() != grid.voxels()) throw std::logic_error(path.string() + ": the voxels do not fill the grid");
  }
  write_voxels(
      outputs, path, {.grid = grid, .channels = static_cast<int>(channels.size()), .quantity = quantity},
      [&](int, int channel) { return pixels_of(channels[channel]); }, {}, remark);
}

}  // namespace

void check_image_name(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".nii" || extension == ".nii.gz" || extension == ".mha" || extension == ".nrrd") return;
  if (!is_null_device(path)) throw DataError(path, "an image's name must end in .nii, .nii.gz, .mha or .nrrd");
}

void write_volume(Outputs& outputs, const fs::path& path, const Volume& volume) {
  write_floats(outputs, path, volume.grid, {&volume.voxels, 1}, Quantity::unstated, {});
}

void write_field(Outputs& outputs, const fs::path& path, const Field& field) {
  write_floats(outputs, path, field.grid, field.components, Quantity::vector_lps, {});
}

void write_aligned_field(Outputs& outputs, const fs::path& path, const Field& field, const Affine& alignment) {
  write_floats(outputs, path, field.grid, field.components, Quantity::vector_lps, alignment_remark(field, alignment));
}

void write_image(Outputs& outputs, const fs::path& path, const Image& image, const NiftiIntent& intent) {
  write_voxels(
      outputs, path, image, [&](int frame, int channel) { return image.volume(frame, channel); }, intent);
}

void write_text(Outputs& outputs, const fs::path& path, std::string_view text) {
  write_staged(outputs, path, [&](const Descriptor& file) { file.write(bytes_of(text)); });
}

}  // namespace voxflow
