#include "io/tiff.h"

#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "io/file_fault.h"
#include "io/placement.h"
#include "io/voxel_block.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

struct PageLayout {
  int width = 0;
  int height = 0;
  int samples = 1;
  PixelType type = PixelType::uint8;

  bool operator==(const PageLayout&) const = default;
  std::size_t row_bytes() const { return pixel_bytes(type) * width * samples; }
  std::size_t bytes() const { return row_bytes() * height; }
};

/// Walks through a file's pages, and turns libtiff's errors into exceptions.
class Pages {
 public:
  explicit Pages(const fs::path& path) : file_(Bytes::of_file(path)) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first_message, &error_);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_first_message, &warning_);
    tiff_.reset(TIFFOpenExt(path.c_str(), "rc", options.get()));
    require(tiff_ != nullptr);
  }

  /// Passes over thumbnails.
  bool next() {
    do {
      if (TIFFLastDirectory(tiff()) != 0) {
        require_link_to_next_page();
        return false;
      }
      require(TIFFReadDirectory(tiff()) != 0);
    } while ((field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0);
    return true;
  }

  /// Refuses a page whose data is not all in the file.
  PageLayout layout() const {
    const PageLayout page{checked_extent(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
                          checked_extent(field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
                          field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL), pixel_type()};
    if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
      throw FileFault("has 3D pages (ImageDepth), which are not supported");
    const std::uint32_t blocks = TIFFIsTiled(tiff()) != 0 ? TIFFNumberOfTiles(tiff()) : TIFFNumberOfStrips(tiff());
    for (std::uint32_t block = 0; block < blocks; ++block) {
      const std::uint64_t size = TIFFGetStrileByteCount(tiff(), block);
      if (size > file_.size() || TIFFGetStrileOffset(tiff(), block) > file_.size() - size) {
        throw FileFault("is truncated within page {}", TIFFCurrentDirectory(tiff()) + 1);
      }
    }
    if (is_raw() && page.bytes() > file_.size())
      throw FileFault("is truncated: one page would be larger than the file");
    return page;
  }

  TiffDescription description() const {
    const char* const text = field<const char*>(TIFFTAG_IMAGEDESCRIPTION);
    return parse_tiff_description(text == nullptr ? "" : text,
                                  {field<float>(TIFFTAG_XRESOLUTION), field<float>(TIFFTAG_YRESOLUTION)});
  }

  bool is_raw() const { return field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE; }
  bool starts_top_left() const { return field<std::uint16_t>(TIFFTAG_ORIENTATION) == ORIENTATION_TOPLEFT; }
  std::size_t first_offset() const { return TIFFGetStrileOffset(tiff(), 0); }
  std::endian byte_order() const { return TIFFIsBigEndian(tiff()) != 0 ? std::endian::big : std::endian::little; }

  void decode(const PageLayout& page, std::byte* pixels) const {
    if (layout() != page) throw FileFault("changed while it was read");
    if (page.samples > 1 && field<std::uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG) {
      throw FileFault("keeps its colours in separate planes, which is not supported");
    }
    if (TIFFIsTiled(tiff()) != 0) return decode_tiles(page, pixels);
    std::size_t filled = 0;
    for (std::uint32_t strip = 0; filled < page.bytes(); ++strip) {
      const tmsize_t size = TIFFReadEncodedStrip(tiff(), strip, pixels + filled, page.bytes() - filled);
      require(size > 0);
      filled += size;
    }
  }

 private:
  static int keep_first_message(TIFF*, void* kept, const char*, const char* format, va_list arguments) {
    std::array<char, 200> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    if (auto& first = *static_cast<std::string*>(kept); first.empty()) first = message.data();
    return 1;
  }

  TIFF* tiff() const { return tiff_.get(); }

  void require(bool succeeded) const {
    if (!succeeded) throw FileFault("is truncated, damaged or not TIFF: {}", error_.empty() ? warning_ : error_);
  }

  /// libtiff takes a link that was cut off for the end of the stack.
  void require_link_to_next_page() const {
    const bool big_tiff = TIFFIsBigTIFF(tiff()) != 0;
    const Bytes directory = file_.part(TIFFCurrentDirOffset(tiff()));
    std::string count(directory.part(0, big_tiff ? 8 : 2).text());
    if (byte_order() == std::endian::little) std::reverse(count.begin(), count.end());
    std::size_t entries = 0;
    for (const unsigned char digit : count) entries = entries << 8 | digit;
    if (directory.size() < count.size() + (big_tiff ? 20 * entries + 8 : 12 * entries + 4)) {
      throw FileFault("is truncated after page {}", TIFFCurrentDirectory(tiff()) + 1);
    }
  }

  /// Zero if it is absent and has no default.
  template <typename Value>
  Value field(std::uint32_t tag) const {
    Value value{};
    TIFFGetFieldDefaulted(tiff(), tag, &value);
    return value;
  }

  PixelType pixel_type() const {
    static const std::map<std::pair<int, int>, PixelType> types{
        {{SAMPLEFORMAT_UINT, 8}, PixelType::uint8},      {{SAMPLEFORMAT_INT, 8}, PixelType::int8},
        {{SAMPLEFORMAT_UINT, 16}, PixelType::uint16},    {{SAMPLEFORMAT_INT, 16}, PixelType::int16},
        {{SAMPLEFORMAT_UINT, 32}, PixelType::uint32},    {{SAMPLEFORMAT_INT, 32}, PixelType::int32},
        {{SAMPLEFORMAT_UINT, 64}, PixelType::uint64},    {{SAMPLEFORMAT_INT, 64}, PixelType::int64},
        {{SAMPLEFORMAT_IEEEFP, 32}, PixelType::float32}, {{SAMPLEFORMAT_IEEEFP, 64}, PixelType::float64}};
    const int format = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
    const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
    const auto found = types.find({format, bits});
    if (found == types.end())
      throw FileFault("has {}-bit samples of TIFF format {}, which are not supported", bits, format);
    return found->second;
  }

  void decode_tiles(const PageLayout& page, std::byte* pixels) const {
    const int width = checked_extent(field<std::uint32_t>(TIFFTAG_TILEWIDTH));
    const int height = checked_extent(field<std::uint32_t>(TIFFTAG_TILELENGTH));

    const std::size_t pixel = page.row_bytes() / page.width;
    const Bytes tile(pixel * width * height);
    for (int top = 0; top < page.height; top += height) {
      for (int left = 0; left < page.width; left += width) {
        require(TIFFReadEncodedTile(tiff(), TIFFComputeTile(tiff(), left, top, 0, 0), tile.data(), tile.size()) ==
                static_cast<tmsize_t>(tile.size()));
        for (int row = 0; row < std::min(height, page.height - top); ++row) {
          std::memcpy(pixels + (top + row) * page.row_bytes() + left * pixel, tile.data() + row * pixel * width,
                      std::min(width, page.width - left) * pixel);
        }
      }
    }
  }

  Bytes file_;
  std::string error_;
  std::string warning_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

int count_like_pages(Pages& pages, const PageLayout& first) {
  int count = 1;
  while (pages.next()) {
    count = checked_extent(count + 1);
    if (pages.layout() != first) throw FileFault("page {} differs from the first in size or pixel type", count);
  }
  return count;
}

ImageHeader describe(const PageLayout& page, int depth, const TiffDescription& description) {
  ImageHeader header;
  header.grid.size = {page.width, page.height, depth};
  header.type = page.type;
  header.channels = page.samples;
  header.slope = description.slope;
  header.intercept = description.intercept;
  header.foreign_vectors = "TIFF samples of no stated convention";
  set_tiff_spacing(header, description);
  return header;
}

ImageFile decoded_on_load(const fs::path& path, const ImageHeader& header, const PageLayout& page) {
  return {header, [path, page, size = header.bytes()] {
            Bytes voxels(size);
            Pages pages(path);
            for (std::size_t filled = 0; filled < size; filled += page.bytes()) {
              if (filled > 0 && !pages.next()) throw FileFault("changed while it was read");
              pages.decode(page, voxels.data() + filled);
            }
            return voxels;
          }};
}

}  // namespace

ImageFile open_tiff(const fs::path& path, const Warn& warn) {
  Pages pages(path);
  const PageLayout page = pages.layout();
  const TiffDescription description = pages.description();
  if (description.channels > page.samples) {
    throw FileFault("has {} channels; one is needed. If they are slices, say so in ImageJ under Image > Properties",
                    description.channels);
  }
  if (!pages.starts_top_left()) warn("its Orientation tag is ignored, as in ImageJ; rows are taken as stored");
  const int present = count_like_pages(pages, page);
  const int expected = page.samples > 1 ? present : description.pages.value_or(present);
  // Past 4 GB, ImageJ describes only the first page, and the others follow it.
  const bool headless_pages = description.may_omit_page_headers && present == 1 && expected > 1 && pages.is_raw();
  if (present != expected && !headless_pages) {
    throw FileFault("is truncated or part of a set: its description counts {} images, and it has {}", expected,
                    present);
  }
  ImageHeader header = describe(page, std::max(expected / description.frames, 1), description);
  header.frames = page.samples > 1 ? std::min(description.frames, expected) : description.frames;
  if (!headless_pages) return decoded_on_load(path, header, page);
  return open_voxel_block(
      header, {.stored = Bytes::of_file(path), .skip = pages.first_offset(), .byte_order = pages.byte_order()}, warn);
}

TiffSlice open_tiff_slice(const fs::path& path) {
  Pages pages(path);
  const PageLayout page = pages.layout();
  const TiffDescription description = pages.description();
  if (pages.next()) throw FileFault("has several pages, so it is not one slice; name the file itself to read it");
  return {decoded_on_load(path, describe(page, 1, description), page), description};
}

void set_tiff_spacing(ImageHeader& header, const TiffDescription& description) {
  const auto& [x, y, z] = description.spacing;
  const bool complete = description.calibrated && x && y && (z || header.grid.size[2] == 1);
  header.spacing_source = complete ? SpacingSource::remark : SpacingSource::none;
  const double stand_in = x.value_or(1);
  header.grid =
      place_grid(header.grid.size, {Mat3::diagonal({stand_in, y.value_or(stand_in), z.value_or(stand_in)}), {}});
}

}  // namespace voxflow
