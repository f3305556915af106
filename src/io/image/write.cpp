#include "io/image/write.h"

#include <algorithm>

#include "io/files/file_fault.h"
#include "io/transform/held_alignment.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

void write_interleaved(const Descriptor& file, const WrittenImage& image, int frame) {
  const std::size_t voxels = image.grid.voxels();
  if (image.channels == 1 && image.volume(frame, 0).stride == 1)
    return file.write(bytes_of(image.volume(frame, 0), voxels));
  constexpr int voxels_in_cache = 1 << 15;
  const Image buffer =
      allocate_image({.grid = {{voxels_in_cache, 1, 1}}, .type = image.type, .channels = image.channels});
  for (std::size_t start = 0; start < voxels; start += voxels_in_cache) {
    const std::size_t count = std::min<std::size_t>(voxels_in_cache, voxels - start);
    for (int channel = 0; channel < image.channels; ++channel)
      copy_pixels(image.volume(frame, channel).from(start), buffer.volume(0, channel), count);
    file.write(bytes_of(buffer.volume(), count * image.channels));
  }
}

template <typename Write>
void write_staged(Outputs& outputs, const fs::path& path, Write write) {
  const fs::path staged = outputs.stage(path);
  naming_file(path, [&] {
    Descriptor file(staged, Descriptor::Access::Overwrite);
    write(file);
    file.close();
  });
}

void write_voxels(Outputs& outputs, const fs::path& path, WrittenImage image) {
  if (is_null_device(path)) return;
  const ImageFormat& format = written_format(path);
  image.compressed = extension_of(path).ends_with(".gz");
  write_staged(outputs, path, [&](const Descriptor& file) {
    if (format.write) return format.write(file, image);
    file.write(bytes_of(format.header(image)));
    for (int frame = 0; frame < image.frames; ++frame) write_interleaved(file, image, frame);
  });
}

}  // namespace

void check_image_name(const fs::path& path) {
  if (!is_null_device(path)) written_format(path);
}

void write_aligned_field(Outputs& outputs, const fs::path& path, const Field& field, const Affine& alignment) {
  const auto volume = [&](int frame, int channel) { return field.volume(frame, channel); };
  write_voxels(outputs, path, {field, volume, {}, alignment_remark(field, alignment)});
}

void write_image(Outputs& outputs, const fs::path& path, const Image& image, const NiftiIntent& intent) {
  write_voxels(outputs, path, {image, [&](int frame, int channel) { return image.volume(frame, channel); }, intent});
}

void write_text(Outputs& outputs, const fs::path& path, std::string_view text) {
  write_staged(outputs, path, [&](const Descriptor& file) { file.write(bytes_of(text)); });
}

}  // namespace voxflow
