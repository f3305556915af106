#pragma once
// Between the classes of voxflow/_placed.py and the values that jobs take. Each function needs the GIL.

#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "core/chain.h"
#include "core/error.h"
#include "field/measure/label_map.h"
#include "report/measure_table.h"

namespace voxflow {

namespace nb = nanobind;

template <typename Result>
Result attribute(nb::handle owner, const char* name) {
  return nb::cast<Result>(owner.attr(name));
}

/// Nothing for None.
template <typename Convert>
auto if_given(nb::handle value, Convert convert) {
  return value.is_none() ? std::nullopt : std::optional(convert(value));
}

// A text may name a file, and so need not be valid UTF-8.
std::string text_in(nb::handle text);
nb::str text_out(std::string_view text);

Grid grid_in(nb::handle grid, const std::string& name);
std::optional<Grid> reference_in(nb::handle grid);
nb::object grid_out(const Grid& grid);

/// Refers to the array's memory, and has not looked at its values.
Named<Image> image_in(nb::handle placed);
/// Shares the image's memory, unless that is borrowed.
nb::object image_out(Image image, const std::string& name = "");

Affine affine_in(nb::handle matrix);
nb::object affine_out(const Affine& map);
std::vector<Vec3> points_in(nb::handle array);
nb::object points_out(const std::vector<Vec3>& points);
nb::object transform_out(const Transform& transform, const std::string& name);
/// A list of dictionaries.
nb::list table_out(const MeasureTable& table);

/// A transform whose field has not been checked or converted yet, since that needs no GIL.
struct GivenStep : std::variant<Affine, Named<Image>, Spline> {
  explicit GivenStep(nb::handle step);
  Transform checked() const;

  bool ends_at_border = false;
};

struct GivenChain {
  explicit GivenChain(nb::handle chain);
  Named<Chain> checked() const;

  std::string name;
  std::vector<GivenStep> steps;
};

// These need no GIL.

Named<Image> padded(Named<Image> image);
Named<Volume> as_volume(const Named<Image>& image);
Named<LabelMap> as_labels(const Named<Image>& image);
Named<Field> as_field(const Named<Image>& image);

}  // namespace voxflow
