#include "io/image/dicom/dicom_pixels.h"

#include <gdcmImage.h>
#include <gdcmSequenceOfFragments.h>

#include <algorithm>
#include <utility>

#include "core/image/pixels.h"
#include "io/files/file_fault.h"
#include "io/image/dicom/dicom_attributes.h"
#include "io/image/dicom/dicom_elements.h"

namespace voxflow::dicom {
namespace {

/// How a file says that it stores its pixels.
struct Storage {
  std::size_t width;
  std::size_t height;
  std::size_t frames;
  std::size_t samples;
  int bits;
  bool is_planar;
  std::string photometric;

  Storage(const gdcm::DataSet& data, int count)
      : width(word(data, columns).value_or(0)),
        height(word(data, rows).value_or(0)),
        frames(count),
        samples(word(data, samples_per_pixel).value_or(1)),
        bits(word(data, bits_allocated).value_or(0)),
        is_planar(samples > 1 && word(data, planar_configuration) == 1),
        photometric(text(data, photometric_interpretation)) {}

  std::size_t pixels() const { return width * height * frames; }
  std::size_t values() const { return pixels() * samples; }
};

PixelType integer_type(const gdcm::DataSet& data) {
  const int bits = word(data, bits_allocated).value_or(0);
  const bool is_signed = word(data, pixel_representation) == 1;
  if (bits == 1) return PixelType::uint8;
  if (bits == 8) return is_signed ? PixelType::int8 : PixelType::uint8;
  if (bits == 16) return is_signed ? PixelType::int16 : PixelType::uint16;
  if (bits == 32) return is_signed ? PixelType::int32 : PixelType::uint32;
  throw FileFault("has {}-bit integers, and 1, 8, 16 and 32 bits are supported; convert it with gdcmconv --raw", bits);
}

std::string_view uncompressed(const gdcm::DataSet& data, Attribute attribute, std::size_t size) {
  const std::string_view bytes = raw(data, attribute);
  if (bytes.size() < size)
    throw FileFault("is truncated: its header calls for {} bytes of pixels, and there are {}", size, bytes.size());
  return bytes.substr(0, size);
}

Bytes copy_of(std::string_view bytes) {
  Bytes copy(bytes.size());
  std::memcpy(copy.data(), bytes.data(), bytes.size());
  return copy;
}

/// The lowest bit comes first, and frames follow one another without padding.
Bytes unpacked_bits(std::string_view packed, std::size_t count) {
  Bytes values(count);
  for (std::size_t at = 0; at < count; ++at) values.data()[at] = static_cast<std::byte>(packed[at / 8] >> at % 8 & 1);
  return values;
}

/// Two pixels are stored as Y, Y, Cb and Cr.
Bytes with_full_chroma(std::string_view stored, std::size_t pixels) {
  Bytes values(3 * pixels);
  for (std::size_t at = 0; at < pixels; ++at) {
    const std::size_t pair = at / 2 * 4;
    const std::array pixel{stored[pair + at % 2], stored[pair + 2], stored[pair + 3]};
    std::memcpy(values.data() + 3 * at, pixel.data(), pixel.size());
  }
  return values;
}

Bytes interleaved(const Bytes& planes, const Storage& storage, PixelType type) {
  Bytes values(planes.size());
  const std::size_t area = storage.width * storage.height;
  for (std::size_t plane = 0; plane < storage.frames * storage.samples; ++plane) {
    Pixels target =
        Pixels{values.data(), type}.from(plane / storage.samples * storage.samples * area + plane % storage.samples);
    target.stride = storage.samples;
    copy_pixels(Pixels{planes.data(), type}.from(plane * area), target, area);
  }
  return values;
}

/// By ITU-R BT.601, at full range.
void convert_to_rgb(const Pixels& values, std::size_t pixels, int bits) {
  const double middle = std::ldexp(1, bits - 1);
  visit_pixel_type(values.type, [&]<typename Pixel>(Pixel) {
    for (std::size_t at = 0; at < 3 * pixels; at += 3) {
      const auto y = static_cast<double>(values.get<Pixel>(at));
      const double cb = static_cast<double>(values.get<Pixel>(at + 1)) - middle;
      const double cr = static_cast<double>(values.get<Pixel>(at + 2)) - middle;
      const std::array colour{y + 1.402 * cr, y - 0.344136 * cb - 0.714136 * cr, y + 1.772 * cb};
      for (int sample = 0; sample < 3; ++sample)
        values.set(at + sample, static_cast<Pixel>(std::clamp(std::round(colour[sample]), 0.0, 2 * middle - 1)));
    }
  });
}

PixelType palette_type(const gdcm::DataSet& data) {
  const std::vector<std::uint16_t> descriptor = words(data, red_palette_descriptor);
  return descriptor.size() == 3 && descriptor[2] == 8 ? PixelType::uint8 : PixelType::uint16;
}

std::vector<std::uint16_t> palette_entries(const gdcm::DataSet& data, int colour, std::size_t count) {
  const std::string_view bytes = raw(data, red_palette + colour);
  if (bytes.empty()) throw FileFault("has a segmented palette, which is not supported; use gdcmconv --apply-lut");
  // Entries of 8 bits have a byte each, or in older files a word.
  if (bytes.size() >= 2 * count) return words(data, red_palette + colour);
  if (bytes.size() < count || palette_type(data) != PixelType::uint8) throw FileFault("its palette is truncated");
  const auto* const first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return {first, first + count};
}

DecodedPixels looked_up(const gdcm::DataSet& data, const DecodedPixels& indices, std::size_t pixels) {
  const PixelType type = palette_type(data);
  const Bytes colours(3 * pixels * pixel_bytes(type));
  std::vector<float> places(pixels);
  convert_to_floats({indices.values.data(), indices.type}, 1, 0, places);
  for (int colour = 0; colour < 3; ++colour) {
    const std::vector<std::uint16_t> descriptor = words(data, red_palette_descriptor + colour);
    if (descriptor.size() != 3) throw FileFault("does not describe its palette");
    const int count = descriptor[0] == 0 ? 1 << 16 : descriptor[0];
    const int first = word(data, pixel_representation) == 1 ? static_cast<std::int16_t>(descriptor[1]) : descriptor[1];
    const std::vector<std::uint16_t> entries = palette_entries(data, colour, count);
    const Pixels target{colours.data() + colour * pixel_bytes(type), type, 3};
    for (std::size_t at = 0; at < pixels; ++at)
      store_pixel(entries[static_cast<int>(std::clamp<double>(places[at] - 1.0 * first, 0, count - 1))], target, at);
  }
  return {type, colours};
}

/// Some JPEG 2000 encoders mark signed pixels as unsigned, and GDCM believes them.
void extend_signs(const Bytes& pixels, int bits) {
  for (std::int16_t& pixel : std::span(reinterpret_cast<std::int16_t*>(pixels.data()), pixels.size() / 2)) {
    if (pixel >> (bits - 1) == 1) pixel -= 1 << bits;
  }
}

int used_bits(const gdcm::DataSet& data, const Storage& storage) {
  return std::clamp<int>(word(data, bits_stored).value_or(storage.bits), 1, storage.bits);
}

/// GDCM also clears the bits that are not in use. It leaves colours together, and converts only those of JPEG 2000.
Bytes decoded_by_gdcm(const gdcm::File& file, const gdcm::DataElement& element, const Storage& storage,
                      std::size_t size) {
  const gdcm::DataSet& data = file.GetDataSet();
  const int stored = used_bits(data, storage);
  gdcm::Image image;
  image.SetNumberOfDimensions(storage.frames > 1 ? 3 : 2);
  image.SetDimension(0, storage.width);
  image.SetDimension(1, storage.height);
  if (storage.frames > 1) image.SetDimension(2, storage.frames);
  image.SetPixelFormat(
      gdcm::PixelFormat(storage.samples, storage.bits, stored, stored - 1, word(data, pixel_representation) == 1));
  image.SetPhotometricInterpretation(storage.samples == 1
                                         ? gdcm::PhotometricInterpretation::MONOCHROME2
                                         : gdcm::PhotometricInterpretation::GetPIType(storage.photometric.c_str()));
  image.SetTransferSyntax(file.GetHeader().GetDataSetTransferSyntax());
  image.SetDataElement(element);
  Bytes values(size);
  if (!image.GetBuffer(reinterpret_cast<char*>(values.data())) || image.GetBufferLength() != size) {
    throw FileFault(
        "GDCM cannot decode its compressed pixels: they are of a kind that it lacks, or damaged; export the file "
        "uncompressed");
  }
  if (integer_type(data) == PixelType::int16 && stored < storage.bits) extend_signs(values, stored);
  return values;
}

/// GDCM mixes up the bytes of run-length coded colours that have more than one, so it gets each colour as a grey frame.
gdcm::DataElement run_length_planes(const gdcm::DataElement& element, const Storage& storage) {
  const gdcm::SequenceOfFragments& frames = *element.GetSequenceOfFragments();
  const gdcm::SmartPointer planes(new gdcm::SequenceOfFragments);
  const std::size_t bytes = storage.bits / 8;
  // The number of segments, and where each starts. There is one for each byte of each sample.
  using Header = std::array<std::uint32_t, 16>;
  for (std::size_t frame = 0; frame < frames.GetNumberOfFragments(); ++frame) {
    const gdcm::ByteValue* value = frames.GetFragment(frame).GetByteValue();
    const std::string_view stored = value == nullptr ? "" : std::string_view(value->GetPointer(), value->GetLength());
    Header header{};
    stored.copy(reinterpret_cast<char*>(header.data()), sizeof header);
    header[storage.samples * bytes + 1] = stored.size();
    if (header[0] != storage.samples * bytes || !std::is_sorted(&header[1], &header[header[0] + 2]))
      throw FileFault("its run-length coded pixels are damaged");
    for (std::size_t first = 1; first <= header[0]; first += bytes) {
      Header own{static_cast<std::uint32_t>(bytes)};
      for (std::size_t at = 0; at < bytes; ++at) own[at + 1] = sizeof own + header[first + at] - header[first];
      std::string plane(reinterpret_cast<const char*>(own.data()), sizeof own);
      plane += stored.substr(header[first], header[first + bytes] - header[first]);
      gdcm::Fragment fragment;
      fragment.SetByteValue(plane.data(), plane.size());
      planes->AddFragment(fragment);
    }
  }
  gdcm::DataElement result(element.GetTag());
  result.SetValue(*planes);
  return result;
}

/// With a pixel's samples together.
Bytes stored_integers(const gdcm::File& file, const Storage& storage, PixelType type) {
  const gdcm::DataSet& data = file.GetDataSet();
  const std::size_t size = pixel_bytes(type) * storage.values();
  const gdcm::DataElement& element = data.GetDataElement(gdcm::Tag(pixel_data));
  const bool is_compressed = element.GetSequenceOfFragments() != nullptr;
  if (storage.bits == 1 && is_compressed)
    throw FileFault("has compressed pixels of one bit, which are not supported; export it uncompressed");
  if (storage.bits == 1) return unpacked_bits(uncompressed(data, pixel_data, (size + 7) / 8), size);
  if (size > UINT32_MAX) throw FileFault("claims {} bytes of pixels; the limit for one DICOM file is 4 GiB", size);
  if (is_compressed && storage.samples > 1 && storage.bits > 8 &&
      file.GetHeader().GetDataSetTransferSyntax() == gdcm::TransferSyntax::RLELossless) {
    Storage planes = storage;
    planes.frames *= std::exchange(planes.samples, 1);
    return interleaved(decoded_by_gdcm(file, run_length_planes(element, storage), planes, size), storage, type);
  }
  if (is_compressed) return decoded_by_gdcm(file, element, storage, size);
  if (storage.photometric == "YBR_FULL_422" && storage.bits == 8 && storage.samples == 3 &&
      raw(data, pixel_data).size() < size)
    return with_full_chroma(uncompressed(data, pixel_data, (storage.pixels() + 1) / 2 * 4), storage.pixels());
  const std::string_view bytes = uncompressed(data, pixel_data, size);
  if (storage.samples == 1) return decoded_by_gdcm(file, element, storage, size);
  return storage.is_planar ? interleaved(copy_of(bytes), storage, type) : copy_of(bytes);
}

void require_known_colours(const Storage& storage) {
  constexpr std::array<std::string_view, 5> known{"RGB", "YBR_FULL", "YBR_FULL_422", "YBR_ICT", "YBR_RCT"};
  if (storage.samples == 1 || (storage.samples == 3 && std::ranges::count(known, storage.photometric) > 0)) return;
  throw FileFault("keeps its colours as {} samples of \"{:.20}\", which is not supported; export it as RGB",
                  storage.samples, storage.photometric);
}

}  // namespace

bool has_palette(const gdcm::DataSet& data) {
  return text(data, photometric_interpretation) == "PALETTE COLOR" && text(data, segmentation_type).empty() &&
         word(data, samples_per_pixel).value_or(1) == 1;
}

std::optional<PixelType> small_type(const gdcm::DataSet& data) {
  if (has_palette(data)) return palette_type(data);
  const int bits = word(data, bits_allocated).value_or(0);
  return bits == 1 || bits == 8 || bits == 16 ? std::optional(integer_type(data)) : std::nullopt;
}

DecodedPixels decode_pixels(const gdcm::File& file, int frames) {
  const gdcm::DataSet& data = file.GetDataSet();
  const Storage storage(data, frames);
  require_known_colours(storage);
  if (storage.bits >= 32 && file.GetHeader().GetDataSetTransferSyntax() == gdcm::TransferSyntax::ExplicitVRBigEndian)
    throw FileFault("has 32-bit big-endian pixels, whose byte order programs disagree on; export it as little endian");
  for (const auto& [attribute, type] :
       {std::pair{float_pixel_data, PixelType::float32}, {double_pixel_data, PixelType::float64}}) {
    if (data.FindDataElement(gdcm::Tag(attribute)))
      return {type, copy_of(uncompressed(data, attribute, pixel_bytes(type) * storage.values()))};
  }
  if (!data.FindDataElement(gdcm::Tag(pixel_data))) throw FileFault("was saved without pixels");
  const PixelType type = integer_type(data);
  const DecodedPixels pixels{type, stored_integers(file, storage, type)};
  if (storage.samples == 3 && storage.photometric.starts_with("YBR_FULL"))
    convert_to_rgb({pixels.values.data(), type}, storage.pixels(), used_bits(data, storage));
  return has_palette(data) ? looked_up(data, pixels, storage.pixels()) : pixels;
}

}  // namespace voxflow::dicom
