#include "io/image/frame_writer.h"

#include "core/text/text.h"
#include "io/files/file_fault.h"
#include "io/files/gzip.h"
#include "io/files/ordered_write.h"

namespace voxflow {

void write_frame(const Descriptor& file, const WrittenImage& image, int frame, ChannelOrder order) {
  const std::size_t voxels = image.grid.voxels();
  if (image.channels == 1 && image.volume(frame, 0).stride == 1)
    return file.write(bytes_of(image.volume(frame, 0), voxels));
  constexpr std::size_t voxels_at_once = 1 << 18;
  const bool interleaves = order == ChannelOrder::in_voxels;
  const std::size_t run = interleaves ? voxels_at_once : voxels / image.grid.size[2];
  write_in_order(file, (voxels + run - 1) / run, [&](std::size_t number) {
    const std::size_t count = std::min(run, voxels - number * run);
    std::vector<std::byte> piece(count * image.channels * pixel_bytes(image.type));
    for (int channel = 0; channel < image.channels; ++channel) {
      Pixels target = Pixels{piece.data(), image.type}.from(interleaves ? channel : channel * run);
      if (interleaves) target.stride = image.channels;
      copy_pixels(image.volume(frame, channel).from(number * run), target, count);
    }
    return piece;
  });
}

FrameWriter::FrameWriter(Outputs& outputs, std::filesystem::path path, const ImageLayout& layout)
    : path_(std::move(path)), layout_(layout), order_(written_format(path_, Content::scalars).channel_order(layout)) {
  const ImageFormat& format = written_format(path_, Content::scalars);
  const std::filesystem::path staged = outputs.stage(path_);
  naming_file(path_, [&] {
    WrittenImage image{layout};
    image.file_name = lowered(path_.filename());
    header_ = format.header(image);
    file_.emplace(staged, Descriptor::Access::Fill);
    if (extension_of(path_).ends_with(".gz")) uncompressed_.emplace(absolute(path_).parent_path());
    uncompressed_ ? write_gzip(*file_, {bytes_of(header_)}) : file_->write(bytes_of(header_));
  });
}

std::size_t FrameWriter::write(int frame, const Image& image) {
  return naming_file(path_, [&] {
    const std::size_t voxels = layout_.grid.voxels();
    std::size_t misfits = 0;
    Image converted = image;
    if (image.type != layout_.type || image.channels > 1) {
      converted = allocate_image(
          {.grid = layout_.grid, .type = layout_.type, .channels = layout_.channels, .interleaved = false});
      for (int channel = 0; channel < layout_.channels; ++channel)
        misfits += copy_pixels(image.volume(0, channel), converted.volume(0, channel), voxels);
    }
    const Descriptor& target = uncompressed_ ? uncompressed_->file() : file_.value();
    const std::size_t start = uncompressed_ ? 0 : header_.size();
    if (order_ != ChannelOrder::after_frames) {
      target.seek(start + frame * frame_bytes());
      write_frame(target, {converted, [&](int, int channel) { return converted.volume(0, channel); }}, 0, order_);
      return misfits;
    }
    for (int channel = 0; channel < layout_.channels; ++channel) {
      const ByteSpan plane = bytes_of(converted.volume(0, channel), voxels);
      target.seek(start + (std::size_t{1} * channel * layout_.frames + frame) * plane.size());
      target.write(plane);
    }
    return misfits;
  });
}

void FrameWriter::finish() {
  naming_file(path_, [&] {
    for (int frame = 0; uncompressed_ && frame < layout_.frames; ++frame)
      write_gzip(file_.value(), {uncompressed_->read(frame * frame_bytes(), frame_bytes()).span()});
    uncompressed_.reset();
    file_.value().close();
  });
}

}  // namespace voxflow
