#include "cli/flags/image_flags.h"

#include <fmt/format.h>

#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "core/text/text.h"

namespace voxflow {

Flag reference_uid_flag() { return {"reference-uid", "UID", "chooses a series in the reference's DICOM folder"}; }

ReadOptions reading_option(const Arguments& arguments, const std::string& uid_flag) {
  return {arguments.text(uid_flag), spacing_option(arguments)};
}

Flag channel_flag() {
  return {"channel", "WHICH",
          "what is compared of several channels: a number from 0, all (the default), or brightness (the default for "
          "colours)"};
}

std::optional<ChannelChoice> channel_option(const Arguments& arguments) {
  return arguments.parsed("channel", "a number from 0, all or brightness", parse_channel_choice);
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

Flag table_format_flag() {
  return {"format", "KIND", "table, csv or json; by default the file's extension decides, and otherwise it is table"};
}

std::optional<TableFormat> table_format_option(const Arguments& arguments) {
  return arguments.parsed("format", "one of table, csv, json", parse_table_format);
}

FlagGroup derivative_flags(std::vector<Flag> own) {
  own.insert(own.end(),
             {{"remove-affine", "", "measures what is left after the field's closest affine map"},
              {"affine", "FILE", "removes this transform instead, as 'register --affine-out' writes it"},
              {"reference", "IMAGE", "the grid to measure on, which a B-spline needs; the default is the field's"},
              reference_uid_flag(),
              {"smooth", "MM", "the sigma of a Gaussian window, in millimetres; the default is none"},
              {"gauge", "MM", "a gauge length: averages over a cube with this side, in place of that window"},
              {"labels", "FILE", "a label map in the fixed volume's space; prints a row for each label"},
              {"table", "FILE", "takes that table, in place of stdout"},
              table_format_flag(),
              spacing_flag()});
  return {"Options", own};
}

DerivativeJob derivative_job(const Arguments& arguments) {
  for (const std::string flag : {"table", "format"}) {
    if (arguments.has(flag) && !arguments.has("labels")) throw UsageError("--" + flag + " needs --labels");
  }
  const auto parse_window = [](const std::string& text) { return parse_within(text, 0.0, 1e6); };
  return {.field = positional_files(arguments, 1, 1, "one FIELD")[0],
          .reference = arguments.text("reference"),
          .reference_reading = reading_option(arguments, "reference-uid"),
          .removes_affine = arguments.has("remove-affine") || arguments.has("affine"),
          .affine = arguments.text("affine"),
          .window = arguments.parsed("smooth", "a length in millimetres, from 0 to 1000000", parse_window).value_or(0),
          .gauge = arguments.parsed("gauge", "a length in millimetres, from 0 to 1000000", parse_window).value_or(0),
          .labels = arguments.text("labels"),
          .labels_reading = {.spacing = spacing_option(arguments)},
          .table = arguments.text("table"),
          .format = table_format_option(arguments),
          .device = device_options(arguments)};
}

}  // namespace voxflow
