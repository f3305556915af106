#pragma once

#include <array>
#include <bit>
#include <map>
#include <vector>

#include "core/image/pixel_type.h"
#include "io/files/input_file.h"

struct tiff;

namespace voxflow {

/// The pixels of one page, as they are decoded.
struct PageLayout {
  int width = 0;
  int height = 0;
  int samples = 1;
  bool planar = false;  ///< Each sample has a plane of its own.
  PixelType type = PixelType::uint8;
  int photometric = 1;  ///< This and the next are TIFF's codes.
  int orientation = 1;
  int packed_bits = 0;  ///< Of each stored sample, if `type` is wider.

  bool operator==(const PageLayout&) const = default;
  std::size_t bytes() const { return pixel_bytes(type) * width * height * samples; }
  bool has_palette() const;
  bool is_colour() const;
};

/// The offsets of a file's pages, by their numbers from 0. Thumbnails have numbers, but are left out.
using PageOffsets = std::map<int, std::uint64_t>;

/// An open TIFF file that is turned to one page, at first its first. libtiff's errors become exceptions.
class TiffPages {
 public:
  explicit TiffPages(const std::filesystem::path& path);

  /// Goes from the first page to the last.
  PageOffsets list();
  void turn_to(std::uint64_t offset);

  /// Refuses a page whose data is not all in the file.
  PageLayout layout() const;
  /// tifffile puts its own after the user's, and libtiff would give only the first.
  std::vector<std::string> descriptions() const;
  std::string software() const;
  /// The first bytes of a block that a private tag points to; empty without the tag.
  std::string private_block(int tag, std::size_t size) const;
  /// Pixels in a unit along x and y, or 0.
  std::array<double, 2> resolution() const;

  /// Whether the stored bytes are the pixels, but for their byte order.
  bool is_raw() const;
  /// From the page's first pixel to the end of the file, or to the page's directory if that comes first.
  InputFile stored() const;
  std::endian byte_order() const;

  /// YCbCr comes as RGB.
  Bytes decode(const PageLayout& page) const;

 private:
  void require(bool succeeded) const;
  void require_link_to_next_page(int page) const;
  /// Of counts and offsets in a directory's entries.
  std::size_t word_bytes() const;
  std::uint64_t number_in(const Bytes& bytes) const;
  /// The entries of the page's directory and the link after them, as far as the file has them; and how many there are.
  std::pair<InputFile, std::uint64_t> directory() const;
  /// The count and the value or offset of each entry with that tag.
  std::vector<std::pair<std::uint64_t, Bytes>> entries_of(int tag) const;
  /// Zero if it is absent and has no default.
  template <typename Value>
  Value field(std::uint32_t tag) const;
  PixelType pixel_type() const;
  int photometric() const;
  /// One strip or tile, with so many rows and samples in each.
  void decode_block(const PageLayout& page, std::uint32_t number, std::size_t rows, std::size_t samples,
                    std::byte* pixels) const;
  void decode_strips(const PageLayout& page, std::byte* pixels) const;
  void decode_tiles(const PageLayout& page, int plane, std::byte* pixels) const;
  void decode_ycbcr(const PageLayout& page, std::byte* pixels) const;

  InputFile file_;
  std::string error_;
  std::string warning_;
  std::unique_ptr<tiff, void (*)(tiff*)> tiff_;
};

}  // namespace voxflow
