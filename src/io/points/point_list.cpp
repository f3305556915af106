#include "io/points/point_list.h"

#include <algorithm>
#include <cmath>

#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/image/write.h"
#include "io/points/point_formats.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

template <typename Choice, std::size_t count>
std::optional<Choice> point_choice(const std::array<std::string_view, count>& names, std::string_view name) {
  const auto found = std::ranges::find(names, lowered(std::string(name)));
  return found == names.end() ? std::nullopt : std::optional(static_cast<Choice>(found - names.begin()));
}

ParsedPoints parse_any_points(std::string_view text, const Warn& warn) {
  if (trimmed(text).starts_with('{')) return parse_markups(text);
  std::optional<ParsedPoints> elastix = parse_elastix_points(text);
  return elastix ? std::move(*elastix) : parse_point_table(text, warn);
}

Affine coordinates_to_lps(const std::filesystem::path& path, Coordinates coordinates, const std::optional<Grid>& grid,
                          const std::string& grid_setting) {
  if (coordinates == Coordinates::Lps) return {};
  if (coordinates == Coordinates::Ras) return {Mat3::diagonal({-1, -1, 1})};
  if (!grid) {
    throw UsageError(fmt::format("{}: voxel indices need the image that they refer to{}", path.string(),
                                 grid_setting.empty() ? "" : "; name it with " + grid_setting));
  }
  return grid->index_to_world() * Affine{{}, coordinates == Coordinates::Voxel1 ? Vec3(-1, -1, -1) : Vec3()};
}

/// The third coordinate of points that have two.
double depth_of_slice(const std::filesystem::path& path, Coordinates coordinates, const PointReading& reading) {
  const std::optional<Grid>& slice = reading.grid ? reading.grid : reading.slice;
  if (!slice || slice->size[2] > 1) {
    throw DataError(
        path, "has two coordinates for each point, which suits only a single slice; add the third" +
                  (slice || reading.grid_setting.empty() ? "" : ", or name the slice with " + reading.grid_setting));
  }
  if (counts_voxels(coordinates)) return coordinates == Coordinates::Voxel1 ? 1 : 0;
  if (std::abs(slice->direction[2][0]) + std::abs(slice->direction[2][1]) > 1e-5)
    throw DataError(path, "has only x and y, but its slice is not axial; add z, or give voxel indices");
  return slice->origin[2];
}

/// Whether points, in these coordinates, need no third one.
bool lie_in_one_slice(const PointList& list, const std::optional<Grid>& grid) {
  if (grid && grid->size[2] > 1) return false;
  const double first = (*std::ranges::find_if(list.points, is_placed))[2];
  const bool are_indices = counts_voxels(list.coordinates);
  const double depth = !are_indices ? first : list.coordinates == Coordinates::Voxel1 ? 1 : 0;
  return std::ranges::none_of(
      list.points, [&](const Vec3& point) { return std::abs(point[2] - depth) > (are_indices ? 0.5 : 1e-3); });
}

PointFormat point_format_for(const std::filesystem::path& path, PointFormat source) {
  const std::string ending = lowered(path.extension());
  if (ending == ".csv") return PointFormat::Csv;
  if (ending == ".tsv") return PointFormat::Tsv;
  if (ending == ".fcsv") return PointFormat::Fcsv;
  if (ending == ".json") return PointFormat::Markups;
  if (ending == ".txt" && source != PointFormat::Elastix && source != PointFormat::Tsv) return PointFormat::Text;
  return source;
}

bool is_slicer_format(PointFormat format) { return format == PointFormat::Fcsv || format == PointFormat::Markups; }

bool format_holds(PointFormat format, Coordinates coordinates) {
  if (format == PointFormat::Elastix) return coordinates == Coordinates::Lps || coordinates == Coordinates::Index;
  if (format == PointFormat::Napari) return coordinates == Coordinates::Index;
  return !is_slicer_format(format) || !counts_voxels(coordinates);
}

bool loses_columns(const PointList& list, PointFormat format) {
  if (format == list.format || (format != PointFormat::Elastix && !is_slicer_format(format))) return false;
  const SlicerColumns columns(list);
  for (const Cells& row : list.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const bool has_place = is_slicer_format(format) && columns.has(column);
      if (!row[column].empty() && !has_place && std::ranges::count(list.axes, column) == 0) return true;
    }
  }
  return false;
}

bool loses_empty_rows(const PointList& list, PointFormat format) {
  return !list.empty_rows.empty() && format != list.format && format != PointFormat::Csv && format != PointFormat::Tsv;
}

std::string point_list_text(const PointList& list, PointFormat format) {
  if (format == PointFormat::Elastix) return elastix_points_text(list);
  if (format == PointFormat::Napari) return napari_text(list);
  if (format == PointFormat::Fcsv) return fcsv_text(list);
  if (format == PointFormat::Markups) return markups_text(list);
  return point_table_text(list, format == PointFormat::Csv ? ',' : format == PointFormat::Tsv ? '\t' : ' ');
}

/// Tables have no way to mark some texts, such as a carriage return. Reading the result finds them all.
void require_same_labels(const PointList& list, std::string_view text) {
  const PointList again = parse_point_table(with_plain_line_ends(text), [](const std::string&) {}).list;
  const std::optional<std::size_t> before = SlicerColumns(list).label;
  const std::optional<std::size_t> after = SlicerColumns(again).label;
  for (std::size_t point = 0; point < list.points.size(); ++point) {
    const std::string label = point_cell(list, point, before);
    if (point >= again.points.size() || label != point_cell(again, point, after))
      throw FileFault("point {}, labelled {}, would not be read back as it is", point + 1, shown_cell(label));
  }
}

std::string faithful_text(const PointList& list, PointFormat format) {
  const bool holds_bare_points = format == PointFormat::Elastix || format == PointFormat::Napari;
  if (holds_bare_points && list.has_unplaced())
    throw FileFault("some points were never placed, and without them the others would pair up wrongly");
  std::string text = point_list_text(list, format);
  if (!holds_bare_points && format != PointFormat::Markups) require_same_labels(list, text);
  return text;
}

}  // namespace

std::optional<Coordinates> parse_coordinates(std::string_view name) {
  return point_choice<Coordinates>(coordinates_names, name);
}

std::optional<PointFormat> parse_point_format(std::string_view name) {
  return point_choice<PointFormat>(point_format_names, name);
}

PointList read_point_list(const std::filesystem::path& path, const PointReading& reading, const Warn& warn) {
  auto [list, stated] = naming_file(path, [&] {
    return parse_any_points(read_text_lines(path), [&](const std::string& text) { warn(path.string() + ": " + text); });
  });
  if (std::ranges::none_of(list.points, is_placed))
    throw DataError(path, list.points.empty() ? "has no points" : "has no points that were placed");
  list.file = path;
  if (stated && reading.coordinates && stated != reading.coordinates) {
    throw UsageError(fmt::format("{}: states that its coordinates are {}, but {} is {}", path.string(),
                                 name_of(*stated), setting("coordinates"), name_of(*reading.coordinates)));
  }
  if (!stated) stated = reading.coordinates;
  if (!stated) {
    throw UsageError(path.string() + ": does not state its coordinates; add " + setting("coordinates", "lps") +
                     ", ras, voxel or voxel1");
  }
  list.coordinates = *stated;
  const Affine to_lps = coordinates_to_lps(path, list.coordinates, reading.grid, reading.grid_setting);
  const bool is_flat = list.axes.size() == 2;
  const double depth = is_flat ? depth_of_slice(path, list.coordinates, reading) : 0;
  for (Vec3& point : list.points) {
    if (!is_placed(point)) continue;
    if (is_flat) point[2] = depth;
    point = to_lps(point);
    if (!(norm(point) < 1e12))
      throw DataError(path, fmt::format("point {} is absurdly far away", &point - list.points.data() + 1));
  }
  return std::move(list);
}

Coordinates write_point_list(Outputs& outputs, const std::filesystem::path& path, const PointList& list,
                             const PointWriting& writing, const Warn& warn) {
  const PointFormat format = writing.format.value_or(point_format_for(path, list.format));
  const std::string_view format_name = point_format_names[static_cast<int>(format)];
  const Coordinates usual = format == PointFormat::Napari ? Coordinates::Index : Coordinates::Lps;
  const Coordinates coordinates =
      writing.coordinates.value_or(format_holds(format, list.coordinates) ? list.coordinates : usual);
  if (!format_holds(format, coordinates)) {
    throw UsageError(
        fmt::format("{}: the {} format cannot hold {} coordinates", path.string(), format_name, name_of(coordinates)));
  }
  const Affine from_lps = inverse(coordinates_to_lps(path, coordinates, writing.grid, writing.grid_setting));
  PointList written = list;
  rename_axes(written, coordinates);
  if (loses_empty_rows(list, format)) written.empty_rows.clear();
  for (Vec3& point : written.points) point = from_lps(point);
  if (list.axes.size() == 2 && !is_slicer_format(format) && !lie_in_one_slice(written, writing.grid))
    throw DataError(list.file, "has two coordinates for each point, but the moved points need three; add the third");
  try {
    write_text(outputs, path, faithful_text(written, format));
  } catch (const FileFault& fault) {
    throw DataError(list.file, fmt::format("cannot be written as {}: {}", format_name, fault.what()));
  }
  if (loses_columns(list, format))
    warn(fmt::format("{}: the {} format has no place for some columns; a .csv keeps them", path.string(), format_name));
  if (loses_empty_rows(list, format)) {
    warn(
        fmt::format("{}: line {} is empty, and the {} format has no place for it; if it is a missing point, mark it "
                    "with 0 in a column 'defined', or the list will pair up wrongly",
                    list.file.string(), list.empty_rows[0].line, format_name));
  }
  return coordinates;
}

}  // namespace voxflow
