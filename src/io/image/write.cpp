#include "io/image/write.h"

#include <algorithm>

#include "core/text/text.h"
#include "io/files/file_fault.h"
#include "io/image/frame_writer.h"
#include "io/transform/held_alignment.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

template <typename Write>
void write_staged(Outputs& outputs, const fs::path& path, Write write) {
  const fs::path staged = outputs.stage(path);
  naming_file(path, [&] {
    Descriptor file(staged, Descriptor::Access::Fill);
    write(file);
    file.close();
  });
}

Content content_of(const ImageLayout& layout) {
  return is_directed(written_quantity(layout)) ? Content::vectors : Content::scalars;
}

void write_voxels(Outputs& outputs, const fs::path& path, WrittenImage image) {
  if (is_null_device(path)) return;
  const ImageFormat& format = written_format(path, content_of(image));
  image.file_name = lowered(path.filename());
  write_staged(outputs, path, [&](const Descriptor& file) {
    if (format.write) return format.write(file, image);
    file.write(bytes_of(format.header(image)));
    for (int frame = 0; frame < image.frames; ++frame) write_frame(file, image, frame, format.channel_order(image));
  });
}

void write_with_remark(Outputs& outputs, const fs::path& path, const Field& field, std::string_view remark) {
  const auto volume = [&](int frame, int channel) { return field.volume(frame, channel); };
  WrittenImage image{field, volume};
  image.remark = remark;
  write_voxels(outputs, path, image);
}

}  // namespace

void check_image_name(const fs::path& path, Content content) {
  if (!is_null_device(path)) written_format(path, content);
}

void check_image_fits(const fs::path& path, const ImageLayout& layout) {
  if (path.empty() || is_null_device(path)) return;
  const ImageFormat& format = written_format(path, content_of(layout));
  WrittenImage image{layout};
  image.file_name = lowered(path.filename());
  naming_file(path, [&] { format.header(image); });
}

void write_aligned_field(Outputs& outputs, const fs::path& path, const Field& field, const Affine& alignment) {
  write_with_remark(outputs, path, field, alignment_remark(field, alignment));
}

void write_warp(Outputs& outputs, const fs::path& path, const Field& field) {
  write_with_remark(outputs, path, field, warp_remark);
}

void write_image(Outputs& outputs, const fs::path& path, const Image& image, const NiftiIntent& intent) {
  write_voxels(outputs, path, {image, [&](int frame, int channel) { return image.volume(frame, channel); }, intent});
}

void write_text(Outputs& outputs, const fs::path& path, std::string_view text) {
  write_staged(outputs, path, [&](const Descriptor& file) { file.write(bytes_of(text)); });
}

}  // namespace voxflow
