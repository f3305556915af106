#include "io/image/dicom/dicom_file.h"

#include <gdcmImage.h>
#include <gdcmReader.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmUIDs.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <fstream>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/helper_tasks.h"
#include "io/image/dicom/dicom_elements.h"
#include "io/text/text.h"

// GDCM's ImageReader ends the process on values that it does not expect, so attributes are read one by one here.

template <typename Value>
struct nlohmann::adl_serializer<std::optional<Value>> {
  static void to_json(json& to, const std::optional<Value>& from) { to = from ? json(*from) : json(); }
  static void from_json(const json& from, std::optional<Value>& to) {
    to = from.is_null() ? std::nullopt : std::optional(from.get<Value>());
  }
};

namespace voxflow {

// The frames travel as the array of an answer.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DicomFile, path, series_uid, description, modality, image_type, columns, rows, tiles,
                                   colour, series_number, instance_number, stored_frames, small_type, padding)

namespace {

namespace fs = std::filesystem;
using dicom::binary;
using dicom::items;
using dicom::raw;
using dicom::text;
using gdcm::DataSet;

constexpr std::size_t preamble = 128;

/// Group and element: 0x0028'0010.
enum Attribute : std::uint32_t {
  media_storage_class = 0x0002'0002,
  image_type = 0x0008'0008,
  sop_class = 0x0008'0016,
  acquisition_date = 0x0008'0022,
  acquisition_time = 0x0008'0032,
  modality = 0x0008'0060,
  series_description = 0x0008'103e,
  slice_thickness = 0x0018'0050,
  trigger_time = 0x0018'1060,
  frame_time = 0x0018'1063,
  imager_pixel_spacing = 0x0018'1164,
  frame_acquisition_date_time = 0x0018'9074,
  cardiac_synchronization_group = 0x0018'9118,
  siemens_mosaic_slices = 0x0019'100a,
  series_instance_uid = 0x0020'000e,
  series_number = 0x0020'0011,
  instance_number = 0x0020'0013,
  image_position = 0x0020'0032,
  image_orientation = 0x0020'0037,
  temporal_position_identifier = 0x0020'0100,
  frame_content_group = 0x0020'9111,
  plane_position_group = 0x0020'9113,
  plane_orientation_group = 0x0020'9116,
  temporal_position_index = 0x0020'9128,
  cardiac_trigger_delay = 0x0020'9153,
  samples_per_pixel = 0x0028'0002,
  photometric_interpretation = 0x0028'0004,
  number_of_frames = 0x0028'0008,
  rows = 0x0028'0010,
  columns = 0x0028'0011,
  pixel_spacing = 0x0028'0030,
  bits_allocated = 0x0028'0100,
  bits_stored = 0x0028'0101,
  pixel_representation = 0x0028'0103,
  pixel_padding_value = 0x0028'0120,
  pixel_padding_range_limit = 0x0028'0121,
  rescale_intercept = 0x0028'1052,
  rescale_slope = 0x0028'1053,
  pixel_measures_group = 0x0028'9110,
  value_transformation_group = 0x0028'9145,
  uih_grid_slices = 0x0065'1050,
  uih_grid_frames = 0x0065'1051,
  grid_frame_offsets = 0x3004'000c,
  dose_grid_scaling = 0x3004'000e,
  shared_groups = 0x5200'9229,
  per_frame_groups = 0x5200'9230,
  pixel_data = 0x7fe0'0010,
};

std::optional<std::uint16_t> word(const DataSet& data, Attribute attribute) {
  return binary<std::uint16_t>(data, attribute);
}

/// Empty if the attribute is absent or blank.
std::vector<double> numbers(const DataSet& data, Attribute attribute, std::size_t count) {
  std::optional<std::vector<double>> values = to_numbers(raw(data, attribute), "\\");
  if (!values || (!values->empty() && values->size() != count)) {
    throw FileFault("attribute ({:04X},{:04X}) should hold {} number(s), and holds \"{:.80}\"", attribute >> 16,
                    attribute & 0xffff, count, text(data, attribute));
  }
  return std::move(*values);
}

double number_or(const DataSet& data, Attribute attribute, double otherwise) {
  const std::vector<double> values = numbers(data, attribute, 1);
  return values.empty() ? otherwise : values[0];
}

/// Of a date and a time such as 20240131 and 235959.5, either of which may be empty.
double clock_seconds(std::string_view date, std::string time) {
  const auto digits = [](std::string_view all, std::size_t start, std::size_t count) {
    return to_number(all.substr(std::min(start, all.size()), count)).value_or(0);
  };
  const auto whole = [&](std::size_t start, std::size_t count) {
    return static_cast<int>(std::clamp(digits(date, start, count), 1.0, 9999.0));
  };
  const std::chrono::sys_days day = std::chrono::year(whole(0, 4)) / whole(4, 2) / whole(6, 2);
  std::erase(time, ':');
  const double days = date.empty() ? 0 : static_cast<double>(day.time_since_epoch().count());
  return ((24 * days + digits(time, 0, 2)) * 60 + digits(time, 2, 2)) * 60 + digits(time, 4, 9);
}

/// Only a time series needs these, so a malformed one is no fault.
void update_time(DicomTime& time, const DataSet& data) {
  time.phase = to_number(text(data, temporal_position_identifier)).value_or(time.phase);
  if (const auto index = binary<std::uint32_t>(data, temporal_position_index)) time.phase = *index;
  if (const auto delay = to_number(text(data, trigger_time))) time.trigger = *delay / 1000;
  if (const auto delay = binary<double>(data, cardiac_trigger_delay); delay && std::isfinite(*delay))
    time.trigger = *delay / 1000;
  if (const std::string clock = text(data, acquisition_time); !clock.empty())
    time.acquired = clock_seconds(text(data, acquisition_date), clock);
  if (const std::string both = text(data, frame_acquisition_date_time); both.size() > 8)
    time.acquired = clock_seconds(both.substr(0, 8), both.substr(8, both.find_first_of("+-", 8) - 8));
}

void update_frame(DicomFrame& frame, const DataSet& data) {
  update_time(frame.time, data);
  if (const auto p = numbers(data, image_position, 3); !p.empty()) frame.position = {p[0], p[1], p[2]};
  if (const auto o = numbers(data, image_orientation, 6); !o.empty()) {
    frame.along_row = {o[0], o[1], o[2]};
    frame.along_column = {o[3], o[4], o[5]};
    frame.has_orientation = true;
  }
  for (const Attribute attribute : {imager_pixel_spacing, pixel_spacing}) {
    // DICOM gives the distance between rows first.
    if (const auto s = numbers(data, attribute, 2); !s.empty() && s[0] > 0 && s[1] > 0) frame.spacing = {s[1], s[0]};
  }
  if (const double thickness = number_or(data, slice_thickness, 0); thickness > 0) frame.thickness = thickness;
  frame.slope = number_or(data, dose_grid_scaling, number_or(data, rescale_slope, frame.slope));
  frame.intercept = number_or(data, rescale_intercept, frame.intercept);
  if (frame.slope == 0) throw FileFault("its rescale slope or dose scaling is zero");
}

void update_frame_from_groups(DicomFrame& frame, const DataSet& groups, const DicomKindReader& kinds) {
  kinds.update(frame.kind, groups);
  for (const Attribute group : {plane_position_group, plane_orientation_group, pixel_measures_group,
                                value_transformation_group, frame_content_group, cardiac_synchronization_group}) {
    for (const DataSet& item : items(groups, group)) update_frame(frame, item);
  }
}

std::vector<DicomFrame> frames_of(const DataSet& data, int count) {
  const DicomKindReader kinds(data);
  DicomFrame common;
  update_frame(common, data);
  kinds.update(common.kind, data);
  for (const DataSet& groups : items(data, shared_groups)) update_frame_from_groups(common, groups, kinds);
  const std::vector<DataSet> per_frame = items(data, per_frame_groups);
  const std::vector<double> offsets = count > 1 ? numbers(data, grid_frame_offsets, count) : std::vector<double>();
  const double frame_seconds = to_number(text(data, frame_time)).value_or(0) / 1000;
  std::vector<DicomFrame> frames(count, common);
  for (int index = 0; index < count; ++index) {
    DicomFrame& frame = frames[index];
    frame.number = index;
    frame.time.trigger += index * frame_seconds;
    // The frames of a cine loop share their position.
    if (index > 0 && frame_seconds == 0) frame.position.reset();
    if (index < std::ssize(per_frame)) update_frame_from_groups(frame, per_frame[index], kinds);
    if (!offsets.empty() && common.position) {
      // The offsets of a dose grid start either at zero or at its z coordinate.
      frame.position = *common.position + (offsets[index] - offsets[0]) * cross(common.along_row, common.along_column);
    }
  }
  return frames;
}

int frame_count(const DataSet& data) { return checked_extent(std::max(number_or(data, number_of_frames, 1), 1.0)); }

/// Whether its image is several slices side by side, whoever made it.
bool is_mosaic(const DataSet& data) {
  const std::string type = lowered(text(data, image_type));
  for (const std::string_view value : split_nonblank(type, "\\")) {
    if (value.find("mosaic") != std::string_view::npos || value == "vframe" || value == "grid") return true;
  }
  return to_number(text(data, uih_grid_slices)) > 1 ||
         (dicom::is_from(data, siemens_mosaic_slices, "SIEMENS MR HEADER") && word(data, siemens_mosaic_slices) > 1);
}

/// UIH fills the rows of a grid that is as near to square as can be, and gives each slice's position.
void split_mosaic(DicomFile& file, const DataSet& data) {
  const std::vector<DataSet> slices = items(data, uih_grid_frames);
  if (slices.size() < 2 && !is_mosaic(data)) return;
  file.tiles = {0, 0};
  const int count = static_cast<int>(slices.size());
  if (count == 0 || file.stored_frames > 1 || to_number(text(data, uih_grid_slices)).value_or(count) != count) return;
  const int across = static_cast<int>(std::ceil(std::sqrt(count)));
  const int down = (count + across - 1) / across;
  if (file.columns % across != 0 || file.rows % down != 0) return;
  file.tiles = {across, down};
  file.columns /= across;
  file.rows /= down;
  file.frames.resize(count, file.frames[0]);
  for (int index = 0; index < count; ++index) {
    file.frames[index].number = index;
    file.frames[index].position.reset();
    update_frame(file.frames[index], slices[index]);
  }
}

/// The tiles of a mosaic, one after another.
Bytes tiles_in_turn(const Bytes& mosaic, const DicomFile& file, PixelType type) {
  Bytes slices(mosaic.size());
  const std::size_t length = pixel_bytes(type) * file.columns;
  const std::size_t across = file.tiles[0];
  for (std::size_t piece = 0; piece < mosaic.size() / length; ++piece) {
    const std::size_t row = piece / across;
    const std::size_t tile = row / file.rows * across + piece % across;
    std::memcpy(slices.data() + (tile * file.rows + row % file.rows) * length, mosaic.data() + piece * length, length);
  }
  return slices;
}

/// GDCM aborts when it reads only part of such a file.
bool is_deflated(const fs::path& path) {
  constexpr std::string_view syntax_element(
      "\2\0\x10\0UI\x16\0"
      "1.2.840.10008.1.2.1.99",
      30);
  constexpr std::size_t longest_meta_group = 1024;
  return InputFile(path).read(0, longest_meta_group).text().find(syntax_element) != std::string_view::npos;
}

enum class Reach { header, pixels };

/// Fails unless the file reaches that far.
bool parse(gdcm::Reader& reader, const fs::path& path, Reach reach) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw_errno("cannot be read");
  // GDCM asserts that no read falls short; an exception gets there first.
  stream.exceptions(std::ios::failbit | std::ios::eofbit);
  // GDCM allocates and clears whatever length an element claims, up to 4 GiB.
  const MemoryAllowance allowance((std::size_t{256} << 20) + 32 * fs::file_size(path));
  reader.SetStream(stream);
  const gdcm::Tag last(pixel_data);
  return reader.ReadUpToTag(last, reach == Reach::header ? std::set{last} : std::set<gdcm::Tag>{});
}

/// A file that ends before any pixels is either truncated or no image.
bool is_other_object(const gdcm::File& file) {
  std::string uid = text(file.GetHeader(), media_storage_class);
  if (uid.empty()) uid = text(file.GetDataSet(), sop_class);
  if (uid.empty() || word(file.GetDataSet(), rows)) return false;
  gdcm::UIDs known;
  return !known.SetFromUID(uid.c_str()) || std::strstr(known.GetName(), "Image Storage") == nullptr;
}

PixelType pixel_type(const DataSet& data) {
  const int bits = word(data, bits_allocated).value_or(0);
  const bool is_signed = word(data, pixel_representation) == 1;
  if (bits == 8) return is_signed ? PixelType::int8 : PixelType::uint8;
  if (bits == 16) return is_signed ? PixelType::int16 : PixelType::uint16;
  if (bits == 32) return is_signed ? PixelType::int32 : PixelType::uint32;
  throw FileFault("has {}-bit pixels; 8, 16 and 32 bits are supported", bits);
}

/// Some JPEG 2000 encoders mark signed pixels as unsigned, and GDCM believes them.
void extend_signs(const Bytes& pixels, int bits) {
  for (std::int16_t& pixel : std::span(reinterpret_cast<std::int16_t*>(pixels.data()), pixels.size() / 2)) {
    if (pixel >> (bits - 1) == 1) pixel -= 1 << bits;
  }
}

std::optional<std::array<double, 2>> padding_of(const DataSet& data) {
  const std::optional<std::uint16_t> value = word(data, pixel_padding_value);
  if (!value) return std::nullopt;
  const auto stored = [&](std::uint16_t bits) -> double {
    return word(data, pixel_representation) == 1 ? static_cast<std::int16_t>(bits) : bits;
  };
  return std::array{stored(*value), stored(word(data, pixel_padding_range_limit).value_or(*value))};
}

/// Ample for the slowest codec, JPEG 2000.
long seconds_to_decode(std::size_t bytes) { return static_cast<long>(30 + bytes / 100'000); }

}  // namespace

bool is_dicom(const fs::path& path) {
  const Bytes file = InputFile(path).read(0, preamble + 4);
  if (file.part(preamble).text().starts_with("DICM")) return true;
  // Old files have no preamble, and start with one of the first elements of group 2 or 8.
  const std::string_view start = file.part(0, 4).text();
  return file.size() > preamble && (start[0] == 2 || start[0] == 8) && start[1] == 0 &&
         static_cast<unsigned char>(start[2]) <= (sop_class & 0xff) && start[3] == 0;
}

bool is_same_image(const DicomFile& a, const DicomFile& b) {
  const auto from_pixels_on = [](const Bytes& file) {
    const std::size_t tag = file.text().find(std::string_view("\xe0\x7f\x10\x00", 4));
    return file.text().substr(tag == std::string_view::npos ? 0 : tag);
  };
  return a.frames == b.frames && from_pixels_on(InputFile(a.path).read()) == from_pixels_on(InputFile(b.path).read());
}

HelperAnswer dicom_header_task(const nlohmann::json& request) {
  const auto path = request.get<fs::path>();
  gdcm::Reader reader;
  if (is_deflated(path)) {
    std::ifstream stream(path, std::ios::binary);
    reader.GetFile().GetHeader().Read(stream.seekg(preamble + std::strlen("DICM")));
    if (is_other_object(reader.GetFile())) return {};
    throw FileFault("is deflated as a whole; convert it with gdcmconv --raw");
  }
  if (!parse(reader, path, Reach::header)) {
    if (is_other_object(reader.GetFile())) return {};
    throw FileFault("is truncated or damaged before its pixels");
  }
  const DataSet& data = reader.GetFile().GetDataSet();
  if (!word(data, rows) && is_other_object(reader.GetFile())) return {};
  DicomFile file{
      .path = path,
      .series_uid = text(data, series_instance_uid),
      .description = text(data, series_description),
      .modality = text(data, modality),
      .image_type = text(data, image_type),
      .columns = checked_extent(word(data, columns).value_or(0)),
      .rows = checked_extent(word(data, rows).value_or(0)),
      .colour = word(data, samples_per_pixel) > 1 || text(data, photometric_interpretation) == "PALETTE COLOR",
      .series_number = to_number(text(data, series_number)),
      .instance_number = to_number(text(data, instance_number)).value_or(0),
      .stored_frames = frame_count(data),
      .small_type = word(data, bits_allocated) == 8 || word(data, bits_allocated) == 16
                        ? std::optional(pixel_type(data))
                        : std::nullopt,
      .frames = frames_of(data, frame_count(data)),
      .padding = padding_of(data)};
  split_mosaic(file, data);
  const Bytes frames(std::span(file.frames).size_bytes());
  std::memcpy(frames.data(), file.frames.data(), frames.size());
  return {file, frames};
}

std::optional<DicomFile> read_dicom_header(HelperProcess& helper, const fs::path& path) {
  auto [values, frames] = helper.ask<DicomFrame>("dicom header", path, seconds_to_decode(InputFile(path).size()));
  auto file = values.get<std::optional<DicomFile>>();
  if (file) file->frames = std::move(frames);
  return file;
}

HelperAnswer dicom_pixels_task(const nlohmann::json& request) {
  const auto file = request.get<DicomFile>();
  gdcm::Reader reader;
  const gdcm::Tag pixel_tag(pixel_data);
  const bool complete = parse(reader, file.path, Reach::pixels);
  const gdcm::TransferSyntax& syntax = reader.GetFile().GetHeader().GetDataSetTransferSyntax();
  if (!complete || !reader.GetFile().GetDataSet().FindDataElement(pixel_tag)) {
    throw FileFault("is truncated or damaged within its pixels");
  }
  const DataSet& data = reader.GetFile().GetDataSet();
  const PixelType type = pixel_type(data);
  const int width = file.columns * file.tiles[0];
  const int height = file.rows * file.tiles[1];
  const std::size_t size = pixel_bytes(type) * file.stored_frames * width * height;
  const gdcm::DataElement& element = data.GetDataElement(pixel_tag);
  if (element.GetSequenceOfFragments() == nullptr && raw(data, pixel_data).size() < size) {
    throw FileFault("is truncated: its header calls for {} bytes of pixels, and there are {}", size,
                    raw(data, pixel_data).size());
  }
  if (size > UINT32_MAX) throw FileFault("claims {} bytes of pixels; the limit for one DICOM file is 4 GiB", size);

  const int allocated = 8 * static_cast<int>(pixel_bytes(type));
  const int stored = std::clamp<int>(word(data, bits_stored).value_or(allocated), 1, allocated);
  if (allocated == 32 && syntax == gdcm::TransferSyntax::ExplicitVRBigEndian) {
    throw FileFault("has 32-bit big-endian pixels, whose byte order programs disagree on");
  }
  gdcm::Image image;
  image.SetNumberOfDimensions(file.stored_frames > 1 ? 3 : 2);
  image.SetDimension(0, width);
  image.SetDimension(1, height);
  if (file.stored_frames > 1) image.SetDimension(2, file.stored_frames);
  image.SetPixelFormat(gdcm::PixelFormat(1, allocated, stored, stored - 1, word(data, pixel_representation) == 1));
  image.SetPhotometricInterpretation(gdcm::PhotometricInterpretation::MONOCHROME2);
  image.SetTransferSyntax(syntax);
  image.SetDataElement(element);
  const Bytes values(size);
  if (!image.GetBuffer(reinterpret_cast<char*>(values.data())) || image.GetBufferLength() != size) {
    throw FileFault("its compressed pixels are damaged, or of a kind that GDCM cannot decode");
  }
  if (type == PixelType::int16 && stored < allocated) extend_signs(values, stored);
  return {type, file.tiles[0] > 1 ? tiles_in_turn(values, file, type) : values};
}

DicomPixels read_dicom_pixels(HelperProcess& helper, const DicomFile& file) {
  const std::size_t count =
      std::size_t{1} * file.stored_frames * file.columns * file.tiles[0] * file.rows * file.tiles[1];
  auto [type, values] = helper.ask("dicom pixels", file, seconds_to_decode(InputFile(file.path).size() + count));
  if (values.size() != count * pixel_bytes(type)) throw FileFault("is damaged: its pixels decode to a wrong size");
  return {type, std::move(values)};
}

}  // namespace voxflow
