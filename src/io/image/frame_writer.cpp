#include "io/image/frame_writer.h"

#include "io/files/file_fault.h"
#include "io/files/gzip.h"
#include "io/image/formats.h"

namespace voxflow {

FrameWriter::FrameWriter(Outputs& outputs, std::filesystem::path path, const ImageLayout& layout)
    : path_(std::move(path)), layout_(layout) {
  const ImageFormat& format = written_format(path_);
  const std::filesystem::path staged = outputs.stage(path_);
  naming_file(path_, [&] {
    header_ = format.header({layout});
    file_.emplace(staged, Descriptor::Access::Overwrite);
    if (extension_of(path_).ends_with(".gz")) uncompressed_.emplace(absolute(path_).parent_path());
    uncompressed_ ? write_gzip(*file_, {bytes_of(header_)}) : file_->write(bytes_of(header_));
  });
}

std::size_t FrameWriter::write(int frame, const Pixels& voxels) {
  return naming_file(path_, [&] {
    const Bytes converted(frame_bytes());
    const std::size_t misfits = copy_pixels(voxels, {converted.data(), layout_.type}, layout_.grid.voxels());
    const Descriptor& target = uncompressed_ ? uncompressed_->file() : file_.value();
    target.seek((uncompressed_ ? 0 : header_.size()) + frame * frame_bytes());
    target.write(converted.span());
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
