#include "cli/flags/solver_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/flags/settings_file.h"
#include "core/error.h"
#include "solver/options/option_table.h"
#include "solver/options/presets.h"

namespace voxflow {
namespace {

std::string replaced(std::string text, char from, char to) {
  std::ranges::replace(text, from, to);
  return text;
}

bool is_everyday(const OptionSpec& spec) { return spec.name == "align"; }

Flag flag_of(const OptionSpec& spec) {
  return {replaced(spec.name, '_', '-'), "VALUE",
          fmt::format("{} ({}; motion: {})", spec.help, spec.allowed, to_text(spec.value(Options{})))};
}

/// `chosen_preset` overrides the file's, unless it is empty.
Options configured_options(const std::filesystem::path& file, const std::string& chosen_preset) {
  const auto lines = read_settings(file);
  Options options = chosen_preset.empty() ? Options{} : preset(chosen_preset);
  try {
    std::map<std::string, std::string> settings;
    for (const auto& [key, value] : lines) {
      if (!settings.emplace(replaced(key, '-', '_'), value).second) throw UsageError(key + " is given twice");
    }
    if (const auto version = settings.extract("format_version"); version && version.mapped() != "1") {
      throw UsageError(fmt::format("format_version is '{}', but this voxflow reads version 1", version.mapped()));
    }
    if (const auto name = settings.extract("preset"); name && chosen_preset.empty()) options = preset(name.mapped());
    for (const auto& [key, value] : settings) set_option(options, key, value);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}: {}", file.string(), error.what()));
  }
  return options;
}

}  // namespace

std::vector<Flag> preset_flags() {
  std::string help = "the kind of problem; the default is motion";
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

Options solver_options(const Arguments& arguments) {
  Options options;
  if (arguments.has("config")) {
    options = configured_options(arguments.text("config"), arguments.text("preset"));
  } else if (arguments.has("preset")) {
    options = preset(arguments.text("preset"));
  }
  for (const OptionSpec& spec : option_table()) {
    const std::string flag = replaced(spec.name, '_', '-');
    arguments.parsed(flag, spec.allowed, [&](const std::string& text) {
      return spec.parse(options, text) ? std::optional(true) : std::nullopt;
    });
  }
  return options;
}

}  // namespace voxflow
