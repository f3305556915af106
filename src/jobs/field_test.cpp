#include "jobs/field_test.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"
#include "core/text/spelling.h"
#include "field/compose.h"
#include "field/invert.h"
#include "field/jacobian.h"
#include "field/measure/strain.h"

namespace voxflow {
namespace {

const Grid test_grid{{13, 12, 11}};
/// It takes no voxel to the middle between two, where the nearest would be in doubt.
const Affine test_map{{{Vec3(1.02, 0.01, 0), Vec3(0, 0.98, 0.01), Vec3(0.01, 0, 1.01)}}, {0.605, -0.145, 0.105}};

Vec3 test_point(std::size_t voxel) {
  const std::size_t row = voxel / test_grid.size[0];
  const std::size_t slice = row / test_grid.size[1];
  return Vec3(voxel % test_grid.size[0], row % test_grid.size[1], slice);
}

Field test_field() {
  Field field(test_grid);
  for (int axis = 0; axis < 3; ++axis) {
    const std::span<float> component = field.writable(axis);
    for (std::size_t voxel = 0; voxel < component.size(); ++voxel)
      component[voxel] = static_cast<float>((test_map(test_point(voxel)) - test_point(voxel))[axis]);
  }
  return field;
}

/// Judges the voxels that the borders do not disturb.
void require_known(const Device& device, std::string_view what, std::span<const float> found, double tolerance,
                   const std::function<double(const Vec3&)>& expected) {
  for (std::size_t voxel = 0; voxel < found.size(); ++voxel) {
    const Vec3 point = test_point(voxel);
    if (norm(point - test_grid.center()) > 2.5 || std::abs(found[voxel] - expected(point)) <= tolerance) continue;
    throw DeviceError(fmt::format("{} computes wrongly: it misses a known {}; try another {} or {}", device.info().name,
                                  what, setting("kernels"), setting("device")));
  }
}

void require_field_of(const Device& device, std::string_view what, const Field& found, const Affine& map) {
  for (int axis = 0; axis < 3; ++axis)
    require_known(device, what, found.plane(axis), 0.01, [&](const Vec3& point) { return (map(point) - point)[axis]; });
}

void require_known_result(Device& device, Interpolation interpolation) {
  constexpr Vec3 slope(1, 0.75, -0.5);
  std::vector<float> ramp(test_grid.voxels());
  for (std::size_t voxel = 0; voxel < ramp.size(); ++voxel)
    ramp[voxel] = static_cast<float>(dot(slope, test_point(voxel)));
  const Applied warped =
      apply_chain(device, {test_field()}, Volume(test_grid, ramp), test_grid, {interpolation, {}, 0});
  require_known(device, "warp", warped.image.plane(), 0.05, [&](const Vec3& point) {
    const Vec3 source = test_map(point);
    return dot(slope, copies_values(interpolation)
                          ? Vec3(std::round(source[0]), std::round(source[1]), std::round(source[2]))
                          : source);
  });
}

void require_known_result(Device& device, FieldWork work) {
  const Field field = test_field();
  const Mat3& linear = test_map.linear;
  switch (work) {
    case FieldWork::Compose:
      return require_field_of(device, "composition", compose_chain(device, {field, field}, test_grid),
                              test_map * test_map);
    case FieldWork::Invert:
      return require_field_of(device, "inverse", invert_field(device, field, test_grid, Affine{}).field,
                              inverse(test_map));
    case FieldWork::Jacobian:
      return require_known(device, "Jacobian", jacobian_of(device, field).voxels(), 1e-3,
                           [&](const Vec3&) { return determinant(linear); });
    case FieldWork::Strain:
      return require_known(device, "strain", Volume(strain_of(device, field).tensor).voxels(), 1e-3,
                           [&](const Vec3&) { return (dot(linear.column(0), linear.column(0)) - 1) / 2; });
    case FieldWork::StrainAndJacobian:
      require_known_result(device, FieldWork::Strain);
      return require_known_result(device, FieldWork::Jacobian);
  }
}

}  // namespace

void self_test(Device& device, Interpolation interpolation) {
  device.pass_or_give_way([&] { require_known_result(device, interpolation); });
}

void self_test(Device& device, FieldWork work) {
  device.pass_or_give_way([&] { require_known_result(device, work); });
}

void self_test(Device& device, DensityWork work) {
  device.pass_or_give_way([&] {
    require_known_result(device, work.interpolation);
    require_known_result(device, FieldWork::Compose);
    require_known_result(device, FieldWork::Jacobian);
  });
}

}  // namespace voxflow
