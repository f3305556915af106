#pragma once
// Keywords that several functions share. Each gives nothing for None.

#include "core/image/channels.h"
#include "core/text/spelling.h"
#include "io/points/point_list.h"
#include "python/call.h"

namespace voxflow {

inline std::optional<Vec3> spacing_in(nb::handle spacing) {
  return if_given(spacing, [](nb::handle given) {
    const auto [x, y, z] = nb::cast<std::array<double, 3>>(given);
    return Vec3(x, y, z);
  });
}

inline std::optional<ChannelChoice> channel_in(nb::handle channel) {
  return if_given(channel, [](nb::handle name) {
    return chosen("channel", text_in(name), parse_channel_choice, std::array{"a number from 0", "all", "brightness"});
  });
}

inline std::optional<Coordinates> coordinates_in(nb::handle coordinates) {
  return if_given(coordinates, [](nb::handle name) {
    return chosen("coordinates", text_in(name), parse_coordinates, coordinates_names);
  });
}

/// `slice` is as in PointReading.
inline PointList point_list_in(nb::handle points, const std::optional<Grid>& slice, bool is_fixed, const Warn& warn) {
  const std::string name = text_in(points.attr("name"));
  if (const nb::object values = points.attr("values"); !values.is_none())
    return {.points = points_in(values), .file = name};
  return read_point_list(name,
                         {coordinates_in(points.attr("coordinates")), reference_in(points.attr("grid")),
                          setting(is_fixed ? "fixed" : "moving"), slice},
                         warn);
}

}  // namespace voxflow
