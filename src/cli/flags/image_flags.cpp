#include "cli/flags/image_flags.h"

#include <fmt/format.h>

#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"

namespace voxflow {

Flag reference_uid_flag() { return {"reference-uid", "UID", "chooses a series in the reference's DICOM folder"}; }

ReadOptions reading_option(const Arguments& arguments, const std::string& uid_flag) {
  return {arguments.text(uid_flag), spacing_option(arguments)};
}

std::optional<PixelType> pixel_type_option(const Arguments& arguments) {
  return arguments.parsed("type", fmt::format("one of {}", fmt::join(pixel_type_names, ", ")), parse_pixel_type);
}

ChainJob chain_job(const Arguments& arguments, std::vector<std::filesystem::path> transforms) {
  return {.transforms = std::move(transforms),
          .reference = arguments.text("reference"),
          .reference_reading = reading_option(arguments, "reference-uid"),
          .output = required_output(arguments),
          .device = device_options(arguments)};
}

}  // namespace voxflow
