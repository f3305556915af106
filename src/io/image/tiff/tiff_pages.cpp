#include "io/image/tiff/tiff_pages.h"

#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "io/files/file_fault.h"
#include "io/image/image.h"
#include "io/image/tiff/tiff_bits.h"

namespace voxflow {
namespace {

int keep_first_message(TIFF*, void* kept, const char*, const char* format, va_list arguments) {
  std::array<char, 200> message{};
  std::vsnprintf(message.data(), message.size(), format, arguments);
  if (auto& first = *static_cast<std::string*>(kept); first.empty()) first = message.data();
  return 1;
}

}  // namespace

bool PageLayout::has_palette() const { return photometric == PHOTOMETRIC_PALETTE; }

bool PageLayout::is_colour() const {
  return (photometric == PHOTOMETRIC_RGB || photometric == PHOTOMETRIC_YCBCR) && (samples == 3 || samples == 4);
}

template <typename Value>
Value TiffPages::field(std::uint32_t tag) const {
  Value value{};
  TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
  return value;
}

TiffPages::TiffPages(const std::filesystem::path& path) : file_(path), tiff_(nullptr, TIFFClose) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                 TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first_message, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep_first_message, &warning_);
  // Without "m", libtiff maps the file, which raises SIGBUS if it shrinks.
  tiff_.reset(TIFFOpenExt(path.c_str(), "rcm", options.get()));
  require(tiff_ != nullptr);
}

PageOffsets TiffPages::list() {
  PageOffsets offsets{{0, TIFFCurrentDirOffset(tiff_.get())}};
  int page = 0;
  while (TIFFLastDirectory(tiff_.get()) == 0) {
    require(TIFFReadDirectory(tiff_.get()) != 0);
    page = checked_extent(page + 1);
    if ((field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) == 0)
      offsets[page] = TIFFCurrentDirOffset(tiff_.get());
  }
  require_link_to_next_page(page);
  return offsets;
}

void TiffPages::turn_to(std::uint64_t offset) {
  if (offset == TIFFCurrentDirOffset(tiff_.get())) return;
  require(TIFFSetSubDirectory(tiff_.get(), offset) != 0);
}

PageLayout TiffPages::layout() const {
  const int samples = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  const PageLayout page{.width = checked_extent(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
                        .height = checked_extent(field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
                        .samples = checked_extent(samples),
                        .planar = samples > 1 && photometric() != PHOTOMETRIC_YCBCR &&
                                  field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE,
                        .type = pixel_type(),
                        .photometric = photometric(),
                        .orientation = field<std::uint16_t>(TIFFTAG_ORIENTATION),
                        .packed_bits = bits == 8 * static_cast<int>(pixel_bytes(pixel_type())) ? 0 : bits};
  if (field<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1)
    throw FileFault("has 3D pages (ImageDepth), which are not supported; save it without volumetric tiles");
  if (const auto code = field<std::uint16_t>(TIFFTAG_COMPRESSION); TIFFIsCODECConfigured(code) == 0) {
    throw FileFault(
        "has a compression that libtiff does not decode (code {}), such as JPEG 2000 or JPEG XL; save it with zlib or "
        "LZW, or without compression",
        code);
  }
  TIFF* const tiff = tiff_.get();
  const std::uint32_t blocks = TIFFIsTiled(tiff) != 0 ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  for (std::uint32_t block = 0; block < blocks; ++block) {
    const std::uint64_t size = TIFFGetStrileByteCount(tiff, block);
    if (size > file_.size() || TIFFGetStrileOffset(tiff, block) > file_.size() - size)
      throw FileFault("is truncated within the pixels of a page");
  }
  if (is_raw() && page.bytes() > file_.size()) throw FileFault("is truncated: one page would be larger than the file");
  return page;
}

std::vector<std::string> TiffPages::descriptions() const {
  std::vector<std::string> texts;
  for (const auto& [length, value] : entries_of(TIFFTAG_IMAGEDESCRIPTION)) {
    const Bytes text = length > word_bytes() ? file_.read(number_in(value), length) : value.part(0, length);
    if (text.size() < length) throw FileFault("is truncated within its description");
    texts.emplace_back(text.text().substr(0, text.text().find('\0')));
    if (texts.size() == 2) break;
  }
  return texts;
}

std::string TiffPages::software() const {
  const auto* const text = field<const char*>(TIFFTAG_SOFTWARE);
  return text == nullptr ? "" : text;
}

std::string TiffPages::private_block(int tag, std::size_t size) const {
  const auto entries = entries_of(tag);
  return entries.empty() ? "" : std::string(file_.read(number_in(entries[0].second), size).text());
}

std::array<double, 2> TiffPages::resolution() const {
  return {field<float>(TIFFTAG_XRESOLUTION), field<float>(TIFFTAG_YRESOLUTION)};
}

bool TiffPages::is_raw() const {
  return field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_NONE && photometric() != PHOTOMETRIC_YCBCR &&
         field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE) == 8 * pixel_bytes(pixel_type());
}

InputFile TiffPages::stored() const {
  const std::uint64_t first = TIFFGetStrileOffset(tiff_.get(), 0);
  const std::uint64_t directory = TIFFCurrentDirOffset(tiff_.get());
  return file_.part(0, directory > first ? directory : file_.size()).part(first);
}

std::endian TiffPages::byte_order() const {
  return TIFFIsBigEndian(tiff_.get()) != 0 ? std::endian::big : std::endian::little;
}

Bytes TiffPages::decode(const PageLayout& page) const {
  if (layout() != page) throw FileFault("changed while it was read");
  Bytes pixels(page.bytes());
  if (page.photometric == PHOTOMETRIC_YCBCR) {
    decode_ycbcr(page, pixels.data());
  } else if (TIFFIsTiled(tiff_.get()) == 0) {
    decode_strips(page, pixels.data());
  } else {
    const int planes = page.planar ? page.samples : 1;
    for (int plane = 0; plane < planes; ++plane)
      decode_tiles(page, plane, pixels.data() + plane * (page.bytes() / planes));
  }
  return pixels;
}

void TiffPages::require(bool succeeded) const {
  if (!succeeded) throw FileFault("is truncated, damaged or not TIFF: {}", error_.empty() ? warning_ : error_);
}

/// libtiff takes a link that was cut off for the end of the stack.
void TiffPages::require_link_to_next_page(int page) const {
  const auto [entries, count] = directory();
  if (entries.size() < count * (4 + 2 * word_bytes()) + word_bytes())
    throw FileFault("is truncated after page {}", page + 1);
}

std::size_t TiffPages::word_bytes() const { return TIFFIsBigTIFF(tiff_.get()) != 0 ? 8 : 4; }

std::uint64_t TiffPages::number_in(const Bytes& bytes) const {
  std::string stored(bytes.text());
  if (byte_order() == std::endian::little) std::ranges::reverse(stored);
  std::uint64_t number = 0;
  for (const unsigned char digit : stored) number = number << 8 | digit;
  return number;
}

std::pair<InputFile, std::uint64_t> TiffPages::directory() const {
  const InputFile whole = file_.part(TIFFCurrentDirOffset(tiff_.get()));
  const std::size_t count_bytes = word_bytes() == 8 ? 8 : 2;
  return {whole.part(count_bytes), number_in(whole.read(0, count_bytes))};
}

std::vector<std::pair<std::uint64_t, Bytes>> TiffPages::entries_of(int tag) const {
  const std::size_t word = word_bytes();
  const std::size_t entry_size = 4 + 2 * word;
  const auto [entries, count] = directory();
  const Bytes all = entries.read(0, count * entry_size);
  std::vector<std::pair<std::uint64_t, Bytes>> found;
  for (std::size_t start = 0; start < all.size(); start += entry_size) {
    if (std::cmp_equal(number_in(all.part(start, 2)), tag))
      found.emplace_back(number_in(all.part(start + 4, word)), all.part(start + 4 + word, word));
  }
  return found;
}

PixelType TiffPages::pixel_type() const {
  using enum PixelType;
  const int format = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
  if (format == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64)) return bits == 64 ? float64 : float32;
  const bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
  if ((is_unsigned || format == SAMPLEFORMAT_INT) && ((bits >= 1 && bits <= 32) || bits == 64)) {
    const int width = bits <= 8 ? 0 : bits <= 16 ? 1 : bits <= 32 ? 2 : 3;
    return (is_unsigned ? std::array{uint8, uint16, uint32, uint64} : std::array{int8, int16, int32, int64})[width];
  }
  if (format == SAMPLEFORMAT_COMPLEXINT || format == SAMPLEFORMAT_COMPLEXIEEEFP)
    throw FileFault("holds complex numbers; save their magnitude");
  throw FileFault("has {}-bit samples of TIFF format {}, which are not supported; save it as 32-bit floats", bits,
                  format);
}

/// Refuses colours that would pass for RGB and are not.
int TiffPages::photometric() const {
  const int code = field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  const int samples = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
  if (code <= PHOTOMETRIC_MASK) return code;
  if (samples == 1 && code != PHOTOMETRIC_CFA) return PHOTOMETRIC_MINISBLACK;
  if (code == PHOTOMETRIC_YCBCR && samples == 3 && pixel_type() == PixelType::uint8) return code;
  static const std::map<int, std::string_view> names{
      {PHOTOMETRIC_SEPARATED, "CMYK"}, {PHOTOMETRIC_YCBCR, "YCbCr of other than 3 x 8 bits"},
      {PHOTOMETRIC_CIELAB, "Lab"},     {PHOTOMETRIC_ICCLAB, "Lab"},
      {PHOTOMETRIC_ITULAB, "Lab"},     {PHOTOMETRIC_CFA, "a camera's raw mosaic"}};
  throw FileFault("keeps its colours as {} (PhotometricInterpretation {}), which is not supported; save it as RGB",
                  names.contains(code) ? names.at(code) : "something else", code);
}

void TiffPages::decode_block(const PageLayout& page, std::uint32_t number, std::size_t rows, std::size_t samples,
                             std::byte* pixels) const {
  const std::size_t row =
      page.packed_bits > 0 ? (samples * page.packed_bits + 7) / 8 : samples * pixel_bytes(page.type);
  const Bytes packed = page.packed_bits > 0 ? Bytes(rows * row) : Bytes();
  const auto size = static_cast<tmsize_t>(rows * row);
  const auto read = TIFFIsTiled(tiff_.get()) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  require(read(tiff_.get(), number, page.packed_bits > 0 ? packed.data() : pixels, size) == size);
  for (std::size_t at = 0; page.packed_bits > 0 && at < rows; ++at)
    unpack_samples(packed.data() + at * row, page.packed_bits, Pixels{pixels, page.type}.from(at * samples), samples);
}

void TiffPages::decode_strips(const PageLayout& page, std::byte* pixels) const {
  const std::size_t height = page.height;
  const std::size_t rows = std::clamp<std::size_t>(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), 1, height);
  const std::size_t samples = std::size_t{1} * page.width * (page.planar ? 1 : page.samples);
  std::uint32_t strip = 0;
  for (int plane = 0; plane < (page.planar ? page.samples : 1); ++plane) {
    for (std::size_t top = 0; top < height; top += rows) {
      decode_block(page, strip++, std::min(rows, height - top), samples,
                   pixels + (plane * height + top) * samples * pixel_bytes(page.type));
    }
  }
}

void TiffPages::decode_tiles(const PageLayout& page, int plane, std::byte* pixels) const {
  const int width = checked_extent(field<std::uint32_t>(TIFFTAG_TILEWIDTH));
  const int height = checked_extent(field<std::uint32_t>(TIFFTAG_TILELENGTH));
  const std::size_t pixel = pixel_bytes(page.type) * (page.planar ? 1 : page.samples);
  const Bytes tile(pixel * width * height);
  for (int top = 0; top < page.height; top += height) {
    for (int left = 0; left < page.width; left += width) {
      const std::uint32_t number = TIFFComputeTile(tiff_.get(), left, top, 0, plane);
      decode_block(page, number, height, pixel / pixel_bytes(page.type) * width, tile.data());
      for (int row = 0; row < std::min(height, page.height - top); ++row) {
        std::memcpy(pixels + (top + row) * pixel * page.width + left * pixel, tile.data() + row * pixel * width,
                    std::min(width, page.width - left) * pixel);
      }
    }
  }
}

void TiffPages::decode_ycbcr(const PageLayout& page, std::byte* pixels) const {
  const std::size_t area = page.bytes() / page.samples;
  const Bytes raster(area * sizeof(std::uint32_t));
  auto* const colours = reinterpret_cast<std::uint32_t*>(raster.data());
  // Asking for the page's own orientation leaves its rows as they are stored.
  require(TIFFReadRGBAImageOriented(tiff_.get(), page.width, page.height, colours, page.orientation, 1) != 0);
  for (const std::uint32_t colour : std::span(colours, area)) {
    for (const std::uint32_t sample : {TIFFGetR(colour), TIFFGetG(colour), TIFFGetB(colour)})
      *pixels++ = static_cast<std::byte>(sample);
  }
}

}  // namespace voxflow
