#pragma once

#include <span>

#include "core/text/text.h"

namespace voxflow {

/// Without the white space and NULs around it.
std::string_view trimmed(std::string_view text);

/// The pieces between any of `separators`, trimmed; empty ones are left out.
std::vector<std::string_view> split_nonblank(std::string_view text, std::string_view separators);

/// "a, b or c", of two words or more.
std::string alternatives(std::span<const std::string_view> words);

/// The finite number that is all of `text`, in any locale.
std::optional<double> to_number(std::string_view text);

/// Nothing unless every piece is a number.
std::optional<std::vector<double>> to_numbers(std::string_view text, std::string_view separators);

/// Editors on Windows start UTF-8 with one.
std::string_view without_byte_order_mark(std::string_view text);

/// With \n for each \r\n and \r.
std::string with_plain_line_ends(std::string_view raw);

}  // namespace voxflow
