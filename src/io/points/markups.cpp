// 3D Slicer's .mrk.json.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/files/file_fault.h"
#include "io/points/point_formats.h"

namespace voxflow {
namespace {

using Markups = nlohmann::ordered_json;

constexpr const char* markups_schema =
    "https://raw.githubusercontent.com/slicer/slicer/master/Modules/Loadable/Markups/Resources/Schema/"
    "markups-schema-v1.0.3.json#";

/// Copying and writing recurse, and each key is compared with those before it.
void require_markups_shape(std::string_view text) {
  constexpr int most_depth = 32;
  constexpr int most_keys = 1000;
  std::array<int, most_depth + 2> keys{};
  // It keeps nothing, as a parser with a callback searches a list for each object that it adds.
  const auto count = [&](int depth, Markups::parse_event_t event, const Markups&) {
    if (depth > most_depth) throw FileFault("is nested too deeply to be a markups file");
    if (event == Markups::parse_event_t::object_start) keys[depth + 1] = 0;
    if (event == Markups::parse_event_t::key && ++keys[depth] > most_keys)
      throw FileFault("has an object with more than {} keys, unlike a markups file", most_keys);
    return false;
  };
  std::ignore = Markups::parse(text, count);
}

bool has_position(const Markups& point) { return point.value("positionStatus", "defined") == "defined"; }

bool is_numbers(const Markups& list, std::size_t count) {
  return list.is_array() && list.size() == count &&
         std::all_of(list.begin(), list.end(), [](const Markups& value) { return value.is_number(); });
}

std::optional<Coordinates> markup_coordinates(const Markups& markup) {
  if (!markup.contains("coordinateSystem")) return std::nullopt;
  const std::string name = markup["coordinateSystem"];
  if (name != "LPS" && name != "RAS")
    throw FileFault("its coordinateSystem is {}, but must be LPS or RAS", shown_cell(name));
  return parse_coordinates(name);
}

void require_movable(const Markups& markup) {
  const std::string type = markup.value("type", "");
  if (type == "ROI" || type == "Plane")
    throw FileFault("holds a markup of type {}, which its points alone do not define; save the others without it",
                    type);
  const Markups units = markup.value("coordinateUnits", Markups("mm"));
  const std::string unit = units.is_array() ? units.at(0) : units;
  if (unit != "mm") throw FileFault("its coordinateUnits are {}, but must be mm", shown_cell(unit));
}

Vec3 position_of(const Markups& point, std::size_t number) {
  if (!has_position(point)) return unplaced_point;
  const Markups position = point.value("position", Markups());
  if (!is_numbers(position, 3)) throw FileFault("the position of point {} is not three numbers", number);
  return {position[0], position[1], position[2]};
}

ParsedPoints points_in_markups(const Markups& document) {
  if (!document.contains("markups") || !document["markups"].is_array())
    throw FileFault("has no list of 'markups', as 3D Slicer's .mrk.json files do");
  ParsedPoints parsed{
      {{}, Coordinates::Lps, PointFormat::Markups, {"label", "x", "y", "z", "description"}, {}, {1, 2, 3}}};
  std::size_t number = 0;
  for (const Markups& markup : document["markups"]) {
    require_movable(markup);
    if (!markup.contains("controlPoints")) continue;
    if (number > 0 && parsed.stated != markup_coordinates(markup))
      throw FileFault("its markups differ in their coordinateSystem; save them in one");
    parsed.stated = markup_coordinates(markup);
    for (const Markups& point : markup["controlPoints"]) {
      ++number;
      parsed.list.points.push_back(position_of(point, number));
      parsed.list.rows.push_back({point.value("label", ""), "", "", "", point.value("description", "")});
    }
  }
  return parsed;
}

Markups new_markups(const PointList& list) {
  const SlicerColumns columns(list);
  Markups points = Markups::array();
  for (std::size_t point = 0; point < list.points.size(); ++point) {
    points.push_back({{"label", columns.label ? point_cell(list, point, columns.label) : std::to_string(point + 1)},
                      {"description", point_cell(list, point, columns.description)}});
    if (!is_placed(list.points[point])) points.back()["positionStatus"] = "undefined";
  }
  const Markups markup{
      {"type", "Fiducial"}, {"coordinateSystem", "LPS"}, {"coordinateUnits", "mm"}, {"controlPoints", points}};
  return {{"@schema", markups_schema}, {"markups", Markups::array({markup})}};
}

std::array<double, 3> to_six_places(Vec3 point) {
  for (double& value : point.values) value = std::round(value * 1e6) / 1e6;
  return point.values;
}

/// From LPS to RAS or back.
void mirror_orientation(Markups& point) {
  if (!is_numbers(point.value("orientation", Markups()), 9)) return;
  for (int entry = 0; entry < 6; ++entry) point["orientation"][entry] = -point["orientation"][entry].get<double>();
}

/// Lengths and angles no longer hold. Slicer works them out again.
void forget_measurements(Markups& markup) {
  if (!markup.contains("measurements")) return;
  for (Markups& measurement : markup["measurements"]) {
    if (measurement.is_object()) measurement.erase("value");
  }
}

}  // namespace

ParsedPoints parse_markups(std::string_view text) {
  try {
    require_markups_shape(text);
    ParsedPoints parsed = points_in_markups(Markups::parse(text));
    parsed.list.markups = text;
    return parsed;
  } catch (const Markups::exception& error) {
    const std::string_view cause = error.what();
    throw FileFault("is not a markups file: {}", cause.substr(cause.find(' ') + 1, 200));
  }
}

std::string markups_text(const PointList& list) {
  Markups document = list.markups.empty() ? new_markups(list) : Markups::parse(list.markups);
  std::size_t next = 0;
  for (Markups& markup : document["markups"]) {
    if (!markup.contains("controlPoints")) continue;
    const bool is_mirrored = markup_coordinates(markup).value_or(list.coordinates) != list.coordinates;
    markup["coordinateSystem"] = list.coordinates == Coordinates::Ras ? "RAS" : "LPS";
    forget_measurements(markup);
    for (Markups& point : markup["controlPoints"]) {
      if (is_mirrored) mirror_orientation(point);
      const Vec3& position = list.points.at(next++);
      if (is_placed(position)) point["position"] = to_six_places(position);
    }
  }
  try {
    return document.dump(2) + "\n";
  } catch (const Markups::type_error&) {
    throw FileFault("a label or description is not UTF-8 text; save the list as 'CSV UTF-8'");
  }
}

}  // namespace voxflow
