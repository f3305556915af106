#include "io/image/voxel_block.h"

#include <algorithm>
#include <utility>

#include "io/files/file_fault.h"
#include "io/files/gzip.h"

namespace voxflow {
namespace {

constexpr std::size_t max_deflate_ratio = 1032;
/// Writers pad files and end them with new lines.
constexpr std::size_t harmless_surplus = 4096;

void require_bytes(std::size_t present, std::size_t needed) {
  if (present < needed) {
    throw FileFault("is truncated: its header calls for {} bytes of voxels, and there are {}", needed, present);
  }
}

void reverse_each_pixel(const Bytes& voxels, PixelType type) {
  visit_pixel_type(type, [&](auto pixel) {
    std::byte* const end = voxels.data() + voxels.size();
    for (std::byte* at = voxels.data(); at != end; at += sizeof pixel) std::reverse(at, at + sizeof pixel);
  });
}

/// The `load` of an image that is a voxel block.
struct BlockLoad {
  VoxelBlock block;
  std::size_t needed;
  PixelType type;
  Warn warn;

  void check_length(std::size_t plain) const {
    const std::size_t present = plain - std::min(plain, block.skip);
    require_bytes(present, needed);
    if (present - needed > harmless_surplus)
      warn(fmt::format("{} bytes follow the last voxel; the header's size or pixel type may be wrong",
                       present - needed));
  }

  Bytes in_native_order(Bytes voxels) const {
    if (block.byte_order != std::endian::native) reverse_each_pixel(voxels, type);
    return voxels;
  }

  Bytes operator()() const {
    if (!block.compressed) {
      check_length(block.stored.size());
      return in_native_order(block.stored.read(block.skip, needed));
    }
    const Bytes plain = inflate_all(block.stored.read(), block.skip + needed);
    check_length(plain.size());
    return in_native_order(plain.part(block.skip, needed));
  }
};

}  // namespace

ImageFile open_voxel_block(const ImageHeader& header, const VoxelBlock& block, const Warn& warn) {
  const std::size_t needed = header.bytes();
  if (!block.compressed) {
    require_bytes(block.stored.part(block.skip).size(), needed);
  } else if (const std::size_t most = block.stored.size() * max_deflate_ratio;
             block.skip > most || needed > most - block.skip) {
    throw FileFault("is truncated: its header calls for {} bytes of voxels, more than {} compressed bytes can hold",
                    needed, block.stored.size());
  }
  return {header, BlockLoad{block, needed, header.type, warn}};
}

FrameLoader::FrameLoader(ImageFile image, std::filesystem::path scratch_folder)
    : image_(std::move(image)), scratch_folder_(std::move(scratch_folder)) {
  if (const auto* source = image_.load.target<BlockLoad>(); source != nullptr && !source->block.compressed)
    source->check_length(source->block.stored.size());
}

void FrameLoader::start_unpacking() {
  constexpr std::size_t most_padding = 1 << 20;
  const auto* const source = image_.load.target<BlockLoad>();
  if (source == nullptr || !source->block.compressed || unpacked_) return;
  unpacked_ = std::make_unique<UnpackedCopy>(source->block.stored, source->block.skip + source->needed + most_padding,
                                             scratch_folder_);
}

Bytes FrameLoader::load(int frame) {
  const ImageHeader& header = image_.header;
  const std::size_t size = header.bytes() / header.frames;
  if (header.interleaved || header.channels == 1) return part(frame * size, size);
  Bytes channels(size);
  const std::size_t plane = size / header.channels;
  for (std::size_t channel = 0; std::cmp_less(channel, header.channels); ++channel)
    std::ranges::copy(part((channel * header.frames + frame) * plane, plane).span(), channels.data() + channel * plane);
  return channels;
}

Bytes FrameLoader::part(std::size_t start, std::size_t size) {
  const auto* const source = image_.load.target<BlockLoad>();
  if (source == nullptr) {
    if (whole_.size() == 0) whole_ = image_.load();
    return whole_.part(start, size);
  }
  const VoxelBlock& block = source->block;
  const std::size_t offset = block.skip + start;
  if (!block.compressed) return source->in_native_order(block.stored.read(offset, size));
  start_unpacking();
  // The last voxels wait for the checksum, so no result can rest on damaged data.
  if (!is_verified_ && (start + size == source->needed || !unpacked_->wait_for(offset + size))) {
    source->check_length(unpacked_->whole_length());
    is_verified_ = true;
  }
  return source->in_native_order(unpacked_->read(offset, size));
}

InputFile open_data_file(const std::filesystem::path& file) {
  return InputFile(file, fmt::format("its data file {} ", file.string()));
}

}  // namespace voxflow
