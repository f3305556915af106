#include "io/image/dicom/dicom_file.h"

#include <gdcmUIDs.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/helper_tasks.h"
#include "io/image/dicom/dicom_attributes.h"
#include "io/image/dicom/dicom_elements.h"
#include "io/image/dicom/dicom_parse.h"
#include "io/image/dicom/dicom_pixels.h"
#include "io/image/itk/itk_formats.h"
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
                                   segmentation, channels, series_number, instance_number, stored_frames, small_type,
                                   needs_doubles, padding)

namespace {

namespace fs = std::filesystem;
using enum dicom::Attribute;
using dicom::Attribute;
using dicom::binary;
using dicom::items;
using dicom::raw;
using dicom::text;
using dicom::word;
using gdcm::DataSet;

constexpr std::size_t preamble = 128;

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
  frame.slice_step = to_number(text(data, spacing_between_slices)).value_or(frame.slice_step);
  frame.segment = word(data, referenced_segment_number).value_or(frame.segment);
  frame.slope = number_or(data, dose_grid_scaling, number_or(data, rescale_slope, frame.slope));
  frame.intercept = number_or(data, rescale_intercept, frame.intercept);
  if (frame.slope == 0) throw FileFault("its rescale slope or dose scaling is zero");
}

void update_frame_from_groups(DicomFrame& frame, const DataSet& groups, const DicomKindReader& kinds) {
  kinds.update(frame.kind, groups);
  for (const Attribute group :
       {plane_position_group, plane_orientation_group, pixel_measures_group, value_transformation_group,
        frame_content_group, cardiac_synchronization_group, segment_identification_group}) {
    for (const DataSet& item : items(groups, group)) update_frame(frame, item);
  }
}

/// Nuclear medicine places the first slice of a reconstruction with its detector, and numbers the others.
void place_nuclear_frames(std::vector<DicomFrame>& frames, const DataSet& data) {
  const std::vector<DataSet> detectors = items(data, detector_information);
  const std::vector<std::uint16_t> slices = dicom::words(data, slice_vector);
  const std::vector<std::uint16_t> slots = dicom::words(data, time_slot_vector);
  const bool is_tomogram = slices.size() == frames.size() || text(data, image_type).find("RECON") != std::string::npos;
  if (text(data, modality) != "NM" || !(is_tomogram || frames.size() == 1)) return;
  DicomFrame first = frames[0];
  if (!detectors.empty()) update_frame(first, detectors[0]);
  const double step = first.slice_step != 0 ? first.slice_step : first.thickness;
  for (DicomFrame& frame : frames) {
    const int slice = slices.size() == frames.size() ? slices[frame.number] - 1 : frame.number;
    if (slots.size() == frames.size()) frame.time.phase = slots[frame.number];
    frame.along_row = first.along_row;
    frame.along_column = first.along_column;
    frame.has_orientation = first.has_orientation;
    // The sign of the spacing says to which side the slices are stacked.
    frame.position = first.position.value_or(Vec3()) + slice * step * cross(first.along_row, first.along_column);
  }
}

/// From each frame of a cine loop to the one before, in seconds. Empty for other files.
std::vector<double> cine_steps(const DataSet& data, int count) {
  std::vector<double> steps = to_numbers(raw(data, frame_time_vector), "\\").value_or(std::vector<double>());
  if (std::ssize(steps) != count) {
    const double step = to_number(text(data, frame_time)).value_or(0);
    steps.assign(step == 0 ? 0 : count, step);
  }
  for (double& step : steps) step /= 1000;
  return steps;
}

std::vector<DicomFrame> frames_of(const DataSet& data, int count) {
  const DicomKindReader kinds(data);
  DicomFrame common;
  update_frame(common, data);
  kinds.update(common.kind, data);
  for (const DataSet& groups : items(data, shared_groups)) update_frame_from_groups(common, groups, kinds);
  const std::vector<DataSet> per_frame = items(data, per_frame_groups);
  const std::vector<double> offsets = count > 1 ? numbers(data, grid_frame_offsets, count) : std::vector<double>();
  const std::vector<double> steps = cine_steps(data, count);
  double seconds = 0;
  std::vector<DicomFrame> frames(count, common);
  for (int index = 0; index < count; ++index) {
    DicomFrame& frame = frames[index];
    frame.number = index;
    if (index > 0 && !steps.empty()) seconds += steps[index];
    frame.time.trigger += seconds;
    // The frames of a cine loop share their position.
    if (index > 0 && steps.empty()) frame.position.reset();
    if (index < std::ssize(per_frame)) update_frame_from_groups(frame, per_frame[index], kinds);
    if (!offsets.empty() && common.position) {
      // The offsets of a dose grid start either at zero or at its z coordinate.
      frame.position = *common.position + (offsets[index] - offsets[0]) * cross(common.along_row, common.along_column);
    }
  }
  if (per_frame.empty()) place_nuclear_frames(frames, data);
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
  const std::size_t length = pixel_bytes(type) * file.channels * file.columns;
  const std::size_t across = file.tiles[0];
  for (std::size_t piece = 0; piece < mosaic.size() / length; ++piece) {
    const std::size_t row = piece / across;
    const std::size_t tile = row / file.rows * across + piece % across;
    std::memcpy(slices.data() + (tile * file.rows + row % file.rows) * length, mosaic.data() + piece * length, length);
  }
  return slices;
}

/// The name of its class, unless it is an image. A file that ends before any pixels is either truncated or no image.
std::optional<std::string> other_object(const gdcm::File& file) {
  std::string uid = text(file.GetHeader(), media_storage_class);
  if (uid.empty()) uid = text(file.GetDataSet(), sop_class);
  if (uid.empty() || word(file.GetDataSet(), bits_allocated)) return std::nullopt;
  gdcm::UIDs known;
  const std::string name = known.SetFromUID(uid.c_str()) && known.GetName() != nullptr ? known.GetName() : uid;
  if (name.find("Image Storage") != std::string::npos) return std::nullopt;
  return name.substr(0, name.find(" Storage"));
}

std::optional<std::array<double, 2>> padding_of(const DataSet& data) {
  const std::optional<std::uint16_t> value = word(data, pixel_padding_value);
  if (!value) return std::nullopt;
  const auto stored = [&](std::uint16_t bits) -> double {
    return word(data, pixel_representation) == 1 ? static_cast<std::int16_t>(bits) : bits;
  };
  return std::array{stored(*value), stored(word(data, pixel_padding_range_limit).value_or(*value))};
}

/// Floats would round integers of 32 bits, which matters unless they are scaled anyway.
bool needs_doubles(const DataSet& data) {
  const bool is_scaled = number_or(data, dose_grid_scaling, number_or(data, rescale_slope, 1)) != 1;
  return word(data, bits_allocated) == 64 || (word(data, bits_stored) > 24 && !is_scaled);
}

/// Ample for the slowest codec, JPEG 2000.
long seconds_to_decode(std::size_t bytes) { return static_cast<long>(30 + bytes / 100'000); }

}  // namespace

bool is_dicom(const fs::path& path) {
  const Bytes file = InputFile(path).read(0, preamble + 4);
  if (file.part(preamble).text().starts_with("DICM")) return true;
  // Old files have no preamble, and start with one of the first elements of group 2 or 8. So does an MRC file
  // with two or eight columns.
  if (has_itk_ending(path)) return false;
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
  const bool reaches_pixels = dicom::parse(reader, path, dicom::Reach::header);
  if (!reaches_pixels) dicom::require_known_syntax(path);
  if (const std::optional<std::string> name = other_object(reader.GetFile())) return {*name};
  if (!reaches_pixels) throw FileFault("has no pixels: it was saved without them, or is truncated or damaged");
  const DataSet& data = reader.GetFile().GetDataSet();
  DicomFile file{.path = path,
                 .series_uid = text(data, series_instance_uid),
                 .description = text(data, series_description),
                 .modality = text(data, modality),
                 .image_type = text(data, image_type),
                 .segmentation = text(data, segmentation_type),
                 .columns = checked_extent(word(data, columns).value_or(0)),
                 .rows = checked_extent(word(data, rows).value_or(0)),
                 .channels = dicom::has_palette(data) ? 3 : checked_extent(word(data, samples_per_pixel).value_or(1)),
                 .series_number = to_number(text(data, series_number)),
                 .instance_number = to_number(text(data, instance_number)).value_or(0),
                 .stored_frames = frame_count(data),
                 .small_type = dicom::small_type(data),
                 .needs_doubles = needs_doubles(data),
                 .frames = frames_of(data, frame_count(data)),
                 .padding = padding_of(data)};
  split_mosaic(file, data);
  const Bytes frames(std::span(file.frames).size_bytes());
  std::memcpy(frames.data(), file.frames.data(), frames.size());
  return {file, frames};
}

DicomObject read_dicom_header(HelperProcess& helper, const fs::path& path) {
  auto [values, frames] = helper.ask<DicomFrame>("dicom header", path, seconds_to_decode(InputFile(path).size()));
  if (values.is_string()) return values.get<std::string>();
  auto file = values.get<DicomFile>();
  file.frames = std::move(frames);
  return file;
}

HelperAnswer dicom_pixels_task(const nlohmann::json& request) {
  const auto file = request.get<DicomFile>();
  dicom::require_known_syntax(file.path);
  gdcm::Reader reader;
  if (!dicom::parse(reader, file.path, dicom::Reach::pixels))
    throw FileFault("is truncated or damaged within its pixels");
  const auto [type, values] = dicom::decode_pixels(reader.GetFile(), file.stored_frames);
  return {type, file.tiles[0] > 1 ? tiles_in_turn(values, file, type) : values};
}

DicomPixels read_dicom_pixels(HelperProcess& helper, const DicomFile& file) {
  const std::size_t count =
      std::size_t{1} * file.stored_frames * file.columns * file.tiles[0] * file.rows * file.tiles[1] * file.channels;
  auto [type, values] = helper.ask("dicom pixels", file, seconds_to_decode(InputFile(file.path).size() + count));
  if (values.size() != count * pixel_bytes(type)) throw FileFault("is damaged: its pixels decode to a wrong size");
  return {type, std::move(values)};
}

}  // namespace voxflow
