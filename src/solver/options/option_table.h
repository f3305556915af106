#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.h"
#include "solver/options/options.h"

namespace voxflow {

/// The one declaration from which an option's flag, config key, help, range check and JSON echo come.
struct OptionSpec {
  std::string name;     ///< The config and JSON key; the flag has dashes for its underscores.
  std::string allowed;  ///< For example "a number from 0 to 1".
  std::string help;
  std::function<bool(Options&, std::string_view)> parse;  ///< False if the text is not allowed.
  std::function<Value(const Options&)> value;
};

/// Every option but `preset`.
const std::vector<OptionSpec>& option_table();

/// Returns the new value. Throws a UsageError that gives the name, the text and what is allowed.
Value set_option(Options& options, std::string_view name, std::string_view text);

/// The preset's name, then every option.
NamedValues option_values(const Options& options);

/// As set_option() reads it.
std::string to_text(const Value& value);

}  // namespace voxflow
