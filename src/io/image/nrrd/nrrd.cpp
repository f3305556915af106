#include "io/image/nrrd/nrrd.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <mutex>

#include "io/files/file_fault.h"
#include "io/image/header_keys.h"
#include "io/image/nrrd/axis_swap.h"
#include "io/image/nrrd/nrrd_axes.h"
#include "io/image/placement.h"
#include "io/image/voxel_block.h"
#include "io/text/text.h"
#include "io/text/time_units.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

enum class Part { header, everything };

/// What NrrdIO makes of a file.
struct Parsed {
  std::unique_ptr<Nrrd, decltype(&nrrdNuke)> nrrd{nrrdNew(), nrrdNuke};
  std::unique_ptr<NrrdIoState, decltype(&nrrdIoStateNix)> state{nrrdIoStateNew(), nrrdIoStateNix};
  long data_start = 0;

  Parsed(const fs::path& path, Part part) {
    if (InputFile(path).read(0, 4).text() != "NRRD") throw FileFault("does not start with a NRRD header");
    state->skipData = state->keepNrrdDataFileOpen = part == Part::header;
    static std::mutex error_stack;
    const std::lock_guard lock(error_stack);
    if (nrrdLoad(nrrd.get(), path.c_str(), state.get()) != 0) {
      const std::unique_ptr<char, decltype(&free)> trace(biffGetDone(NRRD), free);
      // The last line is the cause, after the name of a function.
      const std::string_view cause = split_nonblank(trace.get(), "\n").back();
      throw FileFault("is truncated or damaged:{}", cause.substr(cause.find(':') + 1));
    }
    if (state->dataFile != nullptr) {
      data_start = ftell(state->dataFile);
      state->dataFile = airFclose(state->dataFile);
    }
  }
};

fs::path data_file(const fs::path& path, const NrrdIoState& state) {
  if (state.dataFNFormat != nullptr || state.dataFNArr->len > 1) {
    throw FileFault("spreads its voxels over a list of files, which is not supported; save it as one .nrrd file");
  }
  return state.dataFNArr->len == 0 ? path : path.parent_path() / state.dataFN[0];
}

PixelType pixel_type(int type) {
  static const std::map<int, PixelType> types{
      {nrrdTypeUChar, PixelType::uint8},   {nrrdTypeChar, PixelType::int8},   {nrrdTypeUShort, PixelType::uint16},
      {nrrdTypeShort, PixelType::int16},   {nrrdTypeUInt, PixelType::uint32}, {nrrdTypeInt, PixelType::int32},
      {nrrdTypeULLong, PixelType::uint64}, {nrrdTypeLLong, PixelType::int64}, {nrrdTypeFloat, PixelType::float32},
      {nrrdTypeDouble, PixelType::float64}};
  const auto found = types.find(type);
  if (found == types.end()) throw FileFault("its type is not a type of number");
  return found->second;
}

double unit_length(const char* unit) {
  if (unit == nullptr || *unit == '\0') return 1;
  const std::string name = lowered(std::string(unit));
  const double millimetres = name.starts_with("pixel") ? 1 : millimetres_per(name);
  if (millimetres == 0) throw FileFault("has the unit \"{}\", which is not a known length", unit);
  return millimetres;
}

/// From the axes of the file's space to LPS.
Mat3 space_axes(const Nrrd& nrrd) {
  const bool ras = nrrd.space == nrrdSpaceRightAnteriorSuperior || nrrd.space == nrrdSpaceRightAnteriorSuperiorTime;
  const bool las = nrrd.space == nrrdSpaceLeftAnteriorSuperior || nrrd.space == nrrdSpaceLeftAnteriorSuperiorTime;
  return Mat3::diagonal({ras ? -1.0 : 1.0, ras || las ? -1.0 : 1.0, 1});
}

/// Likewise with its units, to millimetres.
Mat3 space_to_lps(const Nrrd& nrrd) {
  // The third dimension of a single slice's space may be time.
  const bool third_is_time = nrrd.spaceDim == 3 && nrrd.spaceUnits[2] != nullptr && seconds_per(nrrd.spaceUnits[2]) > 0;
  return space_axes(nrrd) * Mat3::diagonal({unit_length(nrrd.spaceUnits[0]), unit_length(nrrd.spaceUnits[1]),
                                            third_is_time ? 1 : unit_length(nrrd.spaceUnits[2])});
}

/// NrrdIO marks what a file leaves out with NaN.
Vec3 space_vector(const Nrrd& nrrd, const double* values) {
  Vec3 vector;
  for (unsigned world = 0; world < std::min(nrrd.spaceDim, 3U); ++world) {
    if (!std::isnan(values[world])) vector[world] = values[world];
  }
  return vector;
}

bool is_time(const NrrdAxisInfo& axis) {
  return axis.kind == nrrdKindTime || (axis.units != nullptr && seconds_per(axis.units) > 0);
}

bool is_spatial(const Nrrd& nrrd, const NrrdAxisInfo& axis) {
  if (is_time(axis)) return false;
  if (nrrd.spaceDim > 0 && !std::isnan(axis.spaceDirection[0])) return true;
  const bool directions_given = std::any_of(nrrd.axis, nrrd.axis + nrrd.dim,
                                            [](const NrrdAxisInfo& any) { return !std::isnan(any.spaceDirection[0]); });
  return !directions_given &&
         (axis.kind == nrrdKindUnknown || axis.kind == nrrdKindDomain || axis.kind == nrrdKindSpace);
}

/// For a file with `spacings` and `axis mins` in place of a space.
Affine plain_placement(std::span<const NrrdAxisInfo> axes) {
  Affine map;
  for (int index = 0; index < std::ssize(axes); ++index) {
    const NrrdAxisInfo& axis = axes[index];
    const bool cells = axis.center != nrrdCenterNode;
    const double spacing = nrrd_spacing(axis);
    const double unit = unit_length(axis.units);
    if (std::isfinite(spacing)) map.linear[index][index] = unit * spacing;
    if (!std::isnan(axis.min)) map.offset[index] = unit * axis.min + (cells ? map.linear[index][index] / 2 : 0);
  }
  return map;
}

Grid grid_of(const Nrrd& nrrd, std::span<const NrrdAxisInfo> axes) {
  Size3 size{1, 1, 1};
  Mat3 steps = 0 * Mat3{};
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    size[axis] = checked_extent(axes[axis].size);
    steps[axis] = space_vector(nrrd, axes[axis].spaceDirection);
  }
  if (std::isnan(axes[0].spaceDirection[0])) return place_grid(size, plain_placement(axes));
  return place_stored_grid(
      size, Affine{space_to_lps(nrrd), {}} * Affine{transpose(steps), space_vector(nrrd, nrrd.spaceOrigin)});
}

/// From the components of vectors and tensors to the file's space.
Mat3 measurement_frame(const Nrrd& nrrd) {
  Mat3 columns;
  for (unsigned axis = 0; axis < std::min(nrrd.spaceDim, 3U) && !std::isnan(nrrd.measurementFrame[0][0]); ++axis)
    columns[axis] = space_vector(nrrd, nrrd.measurementFrame[axis]);
  return transpose(columns);
}

/// Whether the components are in LPS millimetres both by the format's rules and for ITK, which takes them as stored.
bool has_lps_components(const Nrrd& nrrd) {
  const Mat3 error = space_to_lps(nrrd) * measurement_frame(nrrd) - Mat3{};
  return nrrd.spaceDim > 0 && std::ranges::all_of(error.rows, [](const Vec3& row) { return norm(row) <= 1e-6; });
}

KeyValues keys_of(const Nrrd& nrrd) {
  KeyValues keys;
  for (std::size_t at = 0; at < nrrdKeyValueSize(&nrrd); ++at) keys.add(nrrd.kvp[2 * at], nrrd.kvp[2 * at + 1]);
  return keys;
}

VectorMeaning nrrd_vector_meaning(const Nrrd& nrrd, const ImageLayout& layout, const KeyValues& keys) {
  using enum Convention;
  if (!has_lps_components(nrrd))
    return {{itk, ras}, "vectors in a space or measurement frame other than LPS millimetres"};
  if (keys.text("displacement field type", "resampling") != "resampling") {
    return {{itk},
            "a modeling transform of 3D Slicer, which takes moving points to fixed ones and needs `voxflow invert` "
            "afterwards"};
  }
  if (layout.channels <= 3 && (layout.quantity == Quantity::scalars || is_tensor(layout.quantity)))
    return {{itk, ras}, "values of another kind than vectors"};
  return {};
}

struct NrrdLayout {
  ImageHeader header;
  std::vector<AxisSwap> swaps;
};

void set_channels(ImageHeader& header, const Nrrd& nrrd, const NrrdAxisInfo& axis) {
  header.channels = checked_extent(axis.size);
  header.quantity = nrrd_quantity(axis.kind, header);
  header.states_colour = axis.kind == nrrdKindRGBColor || axis.kind == nrrdKindRGBAColor;
  if (is_directed(header.quantity)) header.measurement_frame = space_axes(nrrd) * measurement_frame(nrrd);
  if (axis.kind == nrrdKind3DSymMatrix) header.tensor_rows = TensorRows::upper;
}

/// Time or channels may come before the spatial axes, and frames or channels after them.
NrrdLayout describe(const Nrrd& nrrd, const Warn& warn) {
  NrrdLayout layout;
  ImageHeader& header = layout.header;
  header.type = pixel_type(nrrd.type);
  if (nrrd.content != nullptr) header.remark = nrrd.content;
  const std::span<const NrrdAxisInfo> all(nrrd.axis, nrrd.dim);
  const int first = is_spatial(nrrd, all.front()) ? 0 : 1;
  int end = first;
  while (end < std::min<int>(nrrd.dim, first + 3) && is_spatial(nrrd, all[end])) ++end;
  if (end - first < 2) throw FileFault("does not have two or three spatial axes in a row");
  header.grid = grid_of(nrrd, all.subspan(first, end - first));
  if (std::isnan(all[first].spaceDirection[0]) && std::isnan(all[first].spacing) && std::isnan(all[first].max)) {
    header.spacing_source = SpacingSource::none;
  }
  const KeyValues keys = keys_of(nrrd);
  for (int index = 0; index < std::ssize(all); ++index) {
    const NrrdAxisInfo& axis = all[index];
    if ((index >= first && index < end) || axis.size == 1) continue;
    const bool counts_frames = is_time(axis) || is_sequence_axis(axis, index, keys);
    if (header.channels == 1 && (index == 0 ? !counts_frames : is_component_kind(axis.kind))) {
      set_channels(header, nrrd, axis);
      header.interleaved = index == 0;
    } else {
      if (index == 0) layout.swaps.push_back({1, axis.size, header.grid.voxels()});
      if (!header.interleaved) {
        layout.swaps.push_back(
            {header.grid.voxels() * header.frames, static_cast<std::size_t>(header.channels), axis.size});
      }
      header.frames = checked_extent(1.0 * header.frames * axis.size);
      header.time_step = nrrd_time_step(nrrd, index, keys, warn);
    }
  }
  header.set_vectors(nrrd_vector_meaning(nrrd, header, keys));
  read_header_keys(keys, header);
  return layout;
}

ImageFile open_text_encoded(const fs::path& path, const fs::path& data, const ImageHeader& header) {
  if (header.bytes() / pixel_bytes(header.type) > fs::file_size(data)) {
    throw FileFault("is truncated: its header calls for more values than it has bytes");
  }
  return {header, [path, size = header.bytes()] {
            const Parsed parsed(path, Part::everything);
            if (nrrdElementNumber(parsed.nrrd.get()) * nrrdElementSize(parsed.nrrd.get()) != size) {
              throw FileFault("changed while it was read");
            }
            Bytes voxels(size);
            std::memcpy(voxels.data(), parsed.nrrd->data, size);
            return voxels;
          }};
}

ImageFile open_as_stored(const fs::path& path, const Parsed& parsed, const ImageHeader& header, const Warn& warn) {
  const NrrdIoState& state = *parsed.state;
  const fs::path data = data_file(path, state);
  if (state.encoding == nrrdEncodingAscii || state.encoding == nrrdEncodingHex) {
    return open_text_encoded(path, data, header);
  }
  const bool compressed = state.encoding == nrrdEncodingGzip;
  if (!compressed && state.encoding != nrrdEncodingRaw) {
    throw FileFault("has the encoding {}, which is not supported; save it as raw or gzip", +state.encoding->name);
  }
  if (compressed && state.byteSkip < 0) throw FileFault("has \"byte skip: -1\" with gzip, which is not supported");
  return open_voxel_block(header,
                          {.stored = (data == path ? InputFile(path) : open_data_file(data)).part(parsed.data_start),
                           .compressed = compressed,
                           .skip = compressed ? static_cast<std::size_t>(state.byteSkip) : 0,
                           .byte_order = state.endian == airEndianBig ? std::endian::big : std::endian::little},
                          warn);
}

std::string nrrd_vectors(const Mat3& columns) {
  const Mat3 rows = transpose(columns);
  return fmt::format("({}) ({}) ({})", fmt::join(rows[0].values, ","), fmt::join(rows[1].values, ","),
                     fmt::join(rows[2].values, ","));
}

}  // namespace

ImageFile open_nrrd(const fs::path& path, const Warn& warn) {
  const Parsed parsed(path, Part::header);
  const auto [header, swaps] = describe(*parsed.nrrd, warn);
  return with_swapped_axes(open_as_stored(path, parsed, header, warn), swaps);
}

fs::path nrrd_data_file(const fs::path& path) { return data_file(path, *Parsed(path, Part::header).state); }

std::string nrrd_header(const WrittenImage& image) {
  const Grid& grid = image.grid;
  const auto all_axes = [&](auto of_channels, const std::string& of_space, auto of_frames) {
    return (image.channels > 1 ? fmt::format("{} ", of_channels) : "") + of_space +
           (image.frames > 1 ? fmt::format(" {}", of_frames) : "");
  };
  const std::string_view type = is_integer(image.type)             ? name_of(image.type)
                                : image.type == PixelType::float32 ? "float"
                                                                   : "double";
  const Quantity quantity = written_quantity(image);
  const std::string_view kind = nrrd_kind(image, quantity);
  std::string header = fmt::format(
      "NRRD0004\ntype: {}\ndimension: {}\nspace: left-posterior-superior\nsizes: {}\nspace directions: {}\nkinds: {}\n",
      type, 3 + int{image.channels > 1} + int{image.frames > 1},
      all_axes(image.channels, fmt::to_string(fmt::join(grid.size, " ")), image.frames),
      all_axes("none", nrrd_vectors(grid.index_to_world().linear), "none"),
      all_axes(kind.empty() ? "list" : kind, "domain domain domain", "list"));
  if (const Mat3 frame = component_axes(quantity, grid) * image.measurement_frame;
      !kind.empty() && (is_tensor(quantity) || frame != Mat3{})) {
    header += fmt::format("measurement frame: {}\n", nrrd_vectors(frame));
  }
  if (image.frames > 1 && image.time_step > 0) {
    header += fmt::format("spacings: {}\nunits: {}\n", all_axes("nan", "nan nan nan", image.time_step),
                          all_axes(R"("")", R"("" "" "")", R"("s")"));
  }
  if (!image.remark.empty()) header += fmt::format("content: {}\n", image.remark);
  return header + fmt::format("endian: {}\nencoding: raw\nspace origin: ({})\n{}{}\n",
                              std::endian::native == std::endian::big ? "big" : "little",
                              fmt::join(grid.origin.values, ","),
                              image.file_name.ends_with(".seq.nrrd") ? sequence_keys(image) : "",
                              header_keys(grid.form_codes, kind.empty() ? quantity : Quantity::unstated, ":="));
}

}  // namespace voxflow
