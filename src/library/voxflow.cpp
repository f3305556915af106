// Adapts the jobs to the public types, which hold their voxels in plain vectors.
#include "library/voxflow.h"

#include <fmt/format.h>

#include <utility>

#include "core/version.h"
#include "io/files/input_watch.h"
#include "io/image/from_memory.h"
#include "io/image/read.h"
#include "io/image/write.h"
#include "os/standard_streams.h"
#include "runtime/warm_jobs.h"

namespace voxflow {
namespace {

[[maybe_unused]] const Spelling chosen_on_load = users_spelling = Spelling::Keywords;

Grid grid_filled_by(const std::vector<float>& values, const v1::Grid& given, const std::string& name) {
  const Grid grid = grid_from(given.size, given.spacing, given.origin, given.direction);
  checked_grid(grid, name);
  // As a double, the product of any three sizes does not wrap around.
  if (static_cast<double>(values.size()) == 1.0 * grid.size[0] * grid.size[1] * grid.size[2]) return grid;
  throw DataError(name, fmt::format("it has {} values for {} voxels", values.size(), fmt::join(grid.size, "x")));
}

Volume taken_in(const v1::Volume& volume, const std::string& name) {
  Image image = borrowed_image({grid_filled_by(volume.voxels, volume.grid, name)}, volume.voxels.data());
  image.padding = volume.padding;
  return checked_volume(Volume(image), name);
}

Field taken_in(const v1::Field& given) {
  Field field(grid_filled_by(given.components[0], given.grid, "field"));
  for (int axis = 0; axis < 3; ++axis) {
    grid_filled_by(given.components[axis], given.grid, "field");
    std::ranges::copy(given.components[axis], field.writable(axis).begin());
  }
  return checked_field(std::move(field), "field");
}

v1::Grid handed_out(const Grid& grid) {
  v1::Grid result{grid.size, grid.spacing.values, grid.origin.values};
  for (int entry = 0; entry < 9; ++entry) result.direction[entry] = grid.direction[entry / 3][entry % 3];
  return result;
}

std::vector<float> handed_out(std::span<const float> plane) { return {plane.begin(), plane.end()}; }

v1::Volume handed_out(const Volume& volume) {
  return {handed_out(volume.grid), handed_out(volume.plane()), volume.padding};
}

v1::Field handed_out(const Field& field) {
  return {handed_out(field.grid), {handed_out(field.plane(0)), handed_out(field.plane(1)), handed_out(field.plane(2))}};
}

Warn warn_in(const v1::Context& context) {
  if (context.warn) return context.warn;
  return [](const std::string& warning) { write_to_stderr(fmt::format("voxflow: warning: {}\n", warning)); };
}

DeviceOptions device_in(const v1::Context& context) {
  return {.selector = context.device, .max_memory = context.max_memory, .warn = warn_in(context)};
}

Warn note_in(const v1::Context& context) {
  if (context.note) return context.note;
  return [](const std::string& note) { write_to_stderr(fmt::format("voxflow: note: {}\n", note)); };
}

template <typename Read>
auto read_unchanged(const std::string& path, Read read) {
  return handed_out(InputWatch({path}).guard(read));
}

template <typename Write>
void write_whole(const std::string& path, Write write) {
  check_image_name(path, Content::scalars);
  Outputs outputs({path}, {});
  write(outputs);
  outputs.commit();
}

}  // namespace

std::string v1::version() { return std::string(voxflow::version()); }

v1::Registration v1::register_pair(const Volume& fixed, const Volume& moving, const RegisterOptions& options,
                                   const Context& context) {
  Pair pair{taken_in(fixed, "fixed"), taken_in(moving, "moving")};
  if (options.fixed_mask) pair.fixed_mask = taken_in(*options.fixed_mask, "fixed_mask");
  if (options.moving_mask) pair.moving_mask = taken_in(*options.moving_mask, "moving_mask");
  const Settings settings = settings_from({options.settings.begin(), options.settings.end()});
  auto [found, report] =
      register_in_memory(device_in(context), pair, {{{"fixed", "moving"}}}, settings, {.inverse = options.inverse});
  for (const std::string& warning : report.warnings) warn_in(context)(warning);
  Registration result{.field = handed_out(std::exchange(found.field, {})), .report = to_json(report)};
  if (found.inverse) result.inverse = handed_out(*found.inverse);
  return result;
}

v1::Volume v1::warp(const Volume& volume, const Field& field, const WarpOptions& options, const Context& context) {
  const ApplyOptions how{.interpolation = interpolation_named(options.interpolation), .fill = options.fill};
  const Named<Image> image{taken_in(volume, "volume"), "volume"};
  const voxflow::Field vectors = taken_in(field);
  return handed_out(voxflow::Volume(
      warp_in_memory(device_in(context), image, {vectors}, vectors.grid, how, warn_in(context), note_in(context))));
}

v1::Volume v1::jacobian(const Field& field, const Context& context) {
  return handed_out(jacobian_in_memory(device_in(context), taken_in(field)));
}

v1::Volume v1::read_volume(const std::string& path, const Context& context) {
  return read_unchanged(path, [&] { return voxflow::read_volume(path, {.refuses_rounding = true}, warn_in(context)); });
}

v1::Field v1::read_field(const std::string& path, const Context& context) {
  return read_unchanged(path, [&] { return voxflow::read_field(path, warn_in(context)); });
}

void v1::write_volume(const std::string& path, const Volume& volume) {
  write_whole(path, [&](Outputs& outputs) { voxflow::write_image(outputs, path, taken_in(volume, "volume")); });
}

void v1::write_field(const std::string& path, const Field& field) {
  write_whole(path, [&](Outputs& outputs) { voxflow::write_image(outputs, path, taken_in(field)); });
}

}  // namespace voxflow
