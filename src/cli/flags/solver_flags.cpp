#include "cli/flags/solver_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cstring>
#include <fstream>
#include <sstream>

#include "core/error.h"
#include "core/text/text.h"
#include "solver/options/option_table.h"
#include "solver/options/presets.h"

namespace voxflow {
namespace {

std::string unquoted(const std::string& value) {
  const bool is_quoted = value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

/// The `key = value` lines of a file, in order, with keys in lower case and values without quotes.
/// Throws a DataError if it cannot be read, or a UsageError.
std::vector<std::pair<std::string, std::string>> read_settings(const std::filesystem::path& file) {
  namespace po = boost::program_options;
  std::ifstream stream(file, std::ios::binary);
  if (!stream || std::filesystem::is_directory(file)) throw DataError(file, std::strerror(stream ? EISDIR : errno));
  constexpr std::size_t most_bytes = 1 << 20;
  std::string text(most_bytes, '\0');
  text.resize(stream.read(text.data(), most_bytes).gcount());
  if (text.size() == most_bytes || text.find('\0') != std::string::npos) {
    throw UsageError(file.string() + ": not a config file; it must be UTF-8 text of less than 1 MiB");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  std::vector<std::pair<std::string, std::string>> settings;
  try {
    for (const po::option& line : po::parse_config_file(lines, po::options_description(), true).options) {
      settings.emplace_back(lowered(line.string_key), unquoted(line.value.front()));
    }
  } catch (const po::error& error) {
    throw UsageError(fmt::format("{}: {}; lines must read 'key = value'", file.string(), error.what()));
  }
  return settings;
}

std::string flag_name(const OptionSpec& spec) { return setting(spec.name).substr(2); }

bool is_everyday(const OptionSpec& spec) { return spec.name == "align"; }

Flag flag_of(const OptionSpec& spec) {
  return {flag_name(spec), "VALUE",
          fmt::format("{} ({}; motion: {})", spec.help, spec.allowed, to_text(spec.value(Options{})))};
}

Settings configured_settings(const std::filesystem::path& file) {
  const auto lines = read_settings(file);
  try {
    return settings_from(lines);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

}  // namespace

std::vector<Flag> preset_flags(std::string_view usual) {
  std::string help = fmt::format("the kind of problem; the default is {}", usual);
  for (const Preset& each : presets()) help += fmt::format("\n  {}: {}", each.options.preset, each.purpose);
  std::vector<Flag> flags{{"preset", "NAME", help}};
  for (const OptionSpec& spec : option_table()) {
    if (is_everyday(spec)) flags.push_back(flag_of(spec));
  }
  flags.push_back({"config", "FILE", "'key = value' lines for the preset and the solver options; flags override them"});
  return flags;
}

FlagGroup solver_flags() {
  FlagGroup group{"Solver options (lengths are in voxels of each level's finest axis)", {}};
  for (const OptionSpec& spec : option_table()) {
    if (!is_everyday(spec)) group.flags.push_back(flag_of(spec));
  }
  return group;
}

Settings solver_settings(const Arguments& arguments, std::string_view usual) {
  Settings settings{.affine_only = arguments.has("affine-only")};
  if (arguments.has("preset")) settings.set("preset", arguments.text("preset"));
  for (const OptionSpec& spec : option_table()) {
    const auto value = arguments.parsed(flag_name(spec), spec.allowed, [&](const std::string& text) {
      Options scratch;
      return spec.parse(scratch, text) ? std::optional(spec.value(scratch)) : std::nullopt;
    });
    if (value) settings.given[spec.name] = *value;
  }
  if (arguments.has("init")) settings.use_init();
  if (arguments.has("config")) settings.fall_back_on(configured_settings(arguments.text("config")));
  settings.fall_back_on({.preset = std::string(usual)});
  return settings;
}

}  // namespace voxflow
