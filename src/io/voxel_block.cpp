#include "io/voxel_block.h"

#include <algorithm>

#include "io/file_fault.h"
#include "io/gzip.h"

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
  return {header, [block, needed, type = header.type, warn] {
            const Bytes plain = block.compressed ? inflate_all(block.stored, block.skip + needed) : block.stored;
            const std::size_t present = plain.part(block.skip).size();
            require_bytes(present, needed);
            if (present - needed > harmless_surplus) {
              warn(fmt::format("{} bytes follow the last voxel; the header's size or pixel type may be wrong",
                               present - needed));
            }
            Bytes voxels = plain.part(block.skip, needed);
            if (block.byte_order != std::endian::native) reverse_each_pixel(voxels, type);
            return voxels;
          }};
}

Bytes read_data_file(const std::filesystem::path& file) {
  try {
    return Bytes::of_file(file);
  } catch (const std::runtime_error& error) {
    throw FileFault("its data file {} {}", file.string(), error.what());
  }
}

}  // namespace voxflow
