#include "io/image/placement.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "io/files/file_fault.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

/// Direction cosines that were rounded to three decimals stay below this.
constexpr double max_cosine_between_axes = 1e-3;
constexpr double min_spacing = 1e-9;
constexpr double max_length = 1e12;
/// Of the cell that three unit axes span. A gantry tilts by up to 30 degrees, which leaves 0.87.
constexpr double min_cell_volume = 0.25;

double greatest_cosine(const Mat3& direction) {
  const Mat3 cosines = transpose(direction) * direction;
  return std::max({std::abs(cosines[0][1]), std::abs(cosines[1][2]), std::abs(cosines[2][0])});
}

}  // namespace

double millimetres_per(std::string_view unit) {
  static const std::map<std::string, double> units{
      {"nm", 1e-6},         {"nanometer", 1e-6}, {"nanometre", 1e-6}, {"um", 1e-3},      {"µm", 1e-3},
      {"μm", 1e-3},         {"\xb5m", 1e-3},     {"\\u00b5m", 1e-3},  {"micron", 1e-3},  {"micrometer", 1e-3},
      {"micrometre", 1e-3}, {"mm", 1},           {"millimeter", 1},   {"millimetre", 1}, {"cm", 10},
      {"centimeter", 10},   {"centimetre", 10},  {"m", 1e3},          {"meter", 1e3},    {"metre", 1e3},
      {"pm", 1e-9},         {"\u00c5", 1e-7},    {"\u212b", 1e-7},    {"\xc5", 1e-7},    {"angstrom", 1e-7},
      {"dm", 100},          {"in", 25.4},        {"inch", 25.4},      {"inche", 25.4}};
  std::string name = lowered(std::string(trimmed(unit)));
  if (name.size() > 3 && name.ends_with('s')) name.pop_back();
  const auto found = units.find(name);
  return found == units.end() ? 0 : found->second;
}

Grid place_stored_grid(const Size3& size, const Affine& index_to_world) {
  Mat3 axes = transpose(index_to_world.linear);
  if (size[2] == 1 && norm(axes[2]) == 0) {
    const Vec3 normal = cross(axes[0], axes[1]);
    axes[2] = (1 / norm(normal)) * normal;
  }
  Grid grid{.size = size, .origin = index_to_world.offset};
  if (!(norm(grid.origin) < max_length)) throw FileFault("its origin is not a finite position");
  for (int axis = 0; axis < 3; ++axis) {
    const double spacing = norm(axes[axis]);
    if (!(spacing >= min_spacing && spacing < max_length)) {
      throw FileFault("its voxel spacing along axis {} is {:g} mm", axis + 1, spacing);
    }
    grid.spacing[axis] = spacing;
    for (double& entry : axes[axis].values) entry /= spacing;
  }
  grid.direction = transpose(axes);
  if (!(std::abs(determinant(axes)) >= min_cell_volume))
    throw FileFault("its axes are sheared by {:.2g} degrees, and hardly span a volume", shear_degrees(grid));
  if (!is_sheared(grid)) grid.direction = transpose(polar_factor(axes));
  return grid;
}

Grid place_grid(const Size3& size, const Affine& index_to_world) {
  const Grid grid = place_stored_grid(size, index_to_world);
  if (is_sheared(grid)) {
    throw FileFault(
        "its axes are sheared by {:.2g} degrees, as a gantry tilt or an affine alignment leaves them; resample it onto "
        "a rectangular grid",
        shear_degrees(grid));
  }
  return grid;
}

bool is_sheared(const Grid& grid) { return greatest_cosine(grid.direction) > max_cosine_between_axes; }

double shear_degrees(const Grid& grid) {
  return std::asin(std::min(greatest_cosine(grid.direction), 1.0)) * 180 / std::numbers::pi;
}

}  // namespace voxflow
