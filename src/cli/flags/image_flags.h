#pragma once
// The flags of the commands that resample or measure images and transforms.

#include "cli/flags/flags.h"
#include "core/text/text.h"
#include "file_jobs/chain_jobs.h"
#include "file_jobs/measure_jobs.h"

namespace voxflow {

/// Nothing unless the text is numbers between commas, all of which `parse` takes.
template <typename Number, typename Parse>
std::optional<std::vector<Number>> parse_list(std::string_view text, Parse parse) {
  std::vector<Number> numbers;
  for (const std::string_view piece : split(text, ',')) {
    const std::optional<Number> number = parse(piece);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

template <typename Number>
std::optional<std::vector<Number>> parse_number_list(std::string_view text) {
  return parse_list<Number>(text, parse_number<Number>);
}

inline std::optional<std::vector<double>> parse_list_within(std::string_view text, double low, double high) {
  return parse_list<double>(text, [&](std::string_view piece) { return parse_within(piece, low, high); });
}

Flag reference_uid_flag();

/// From --spacing and the flag named `uid_flag`.
ReadOptions reading_option(const Arguments& arguments, const std::string& uid_flag);

Flag channel_flag();
std::optional<ChannelChoice> channel_option(const Arguments& arguments);

/// From --type.
std::optional<PixelType> pixel_type_option(const Arguments& arguments);

/// From -o, --reference, --reference-uid, --spacing and the device's flags.
ChainJob chain_job(const Arguments& arguments, std::vector<std::filesystem::path> transforms);

Flag table_format_flag();
std::optional<TableFormat> table_format_option(const Arguments& arguments);

/// What `jacobian` and `strain` share, after a command's `own` flags.
FlagGroup derivative_flags(std::vector<Flag> own);
DerivativeJob derivative_job(const Arguments& arguments);

}  // namespace voxflow
