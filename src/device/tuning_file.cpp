#include "device/tuning_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/text/text.h"
#include "device/planes.h"
#include "os/process.h"

namespace voxflow {
namespace {

using TuningJson = nlohmann::ordered_json;

constexpr int tuning_format_version = 1;

TuningJson json_of(const Shape& shape) {
  return {{"tile", to_string(shape.tile)},
          {"group", to_string(shape.group)},
          {"lanes", shape.lanes},
          {"registers", shape.registers}};
}

Shape shape_from(const TuningJson& json, Schedule schedule, std::string_view kernel = {}) {
  // Only iterate is written for sides of any length.
  const auto parse = kernel == "iterate" ? parse_sides : parse_tile;
  const std::optional<Size3> tile = parse(json.at("tile").get<std::string>());
  const std::optional<Size3> group = parse(json.at("group").get<std::string>());
  const auto lanes = json.at("lanes").get<unsigned>();
  const bool is_shape = tile && group && std::has_single_bit(lanes) && lanes <= Layout::row_multiple &&
                        (*group)[0] * static_cast<int>(lanes) <= (*tile)[0] && (*group)[1] <= (*tile)[1] &&
                        (*group)[2] <= (*tile)[2];
  if (!is_shape || (schedule == Schedule::Tiles && lanes > (kernel == "blur_march" || kernel == "pyramid" ? 4 : 1)) ||
      (schedule == Schedule::Rows && voxel_count(*group) > 1)) {
    throw std::invalid_argument(fmt::format("{} is no shape for the kernels '{}'", json.dump(), to_string(schedule)));
  }
  return {*tile, *group, static_cast<int>(lanes), json.value("registers", 0)};
}

Tuning tuning_from(const TuningJson& json) {
  if (json.at("format_version") != tuning_format_version) {
    throw std::invalid_argument(fmt::format("format_version is {}, but this voxflow reads version {}",
                                            json.at("format_version").dump(), tuning_format_version));
  }
  const std::optional<Schedule> schedule = parse_schedule(json.at("kernels").get<std::string>());
  if (!schedule) throw std::invalid_argument("there are no kernels " + json.at("kernels").dump());
  Tuning tuning = choose_tuning({}, schedule, {});
  // Built-in exceptions that follow the tile must not override the file's.
  if (schedule == Schedule::Tiles)
    std::erase_if(tuning.kernel_shapes, [](const auto& entry) { return entry.second.lanes == 1; });
  tuning.shape = shape_from(json.at("shape"), *schedule);
  for (const auto& [kernel, shape] : json.at("kernel_shapes").items())
    tuning.kernel_shapes[kernel] = shape_from(shape, *schedule, kernel);
  tuning.fused_iterations = json.at("fused_iterations").get<int>();
  if (tuning.fused_iterations < 1 || tuning.fused_iterations > 4)
    throw std::invalid_argument("fused_iterations must be 1 to 4");
  return tuning;
}

}  // namespace

std::filesystem::path stored_tuning_file(const DeviceInfo& device) {
  const std::filesystem::path folder = user_folder("XDG_CONFIG_HOME", ".config");
  std::string name = lowered(device.name);
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return folder.empty() ? folder : folder / (name + ".json");
}

std::string to_json(const Tuning& tuning, const DeviceInfo& device) {
  TuningJson kernel_shapes = TuningJson::object();
  for (const auto& [kernel, shape] : tuning.kernel_shapes) kernel_shapes[kernel] = json_of(shape);
  const TuningJson json{{"format_version", tuning_format_version},
                        {"device", device.name},
                        {"driver", device.driver},
                        {"kernels", to_string(tuning.schedule)},
                        {"shape", json_of(tuning.shape)},
                        {"fused_iterations", tuning.fused_iterations},
                        {"kernel_shapes", kernel_shapes}};
  return json.dump(2, ' ', false, TuningJson::error_handler_t::replace) + "\n";
}

Tuning read_tuning(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw DataError(file, std::strerror(errno));
  try {
    return tuning_from(TuningJson::parse(stream));
  } catch (const std::exception& error) {
    throw DataError(file,
                    fmt::format("not a usable tuning file: {}; delete it, or run 'voxflow tune' again", error.what()));
  }
}

}  // namespace voxflow
