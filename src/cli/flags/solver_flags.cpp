#include "cli/flags/solver_flags.h"

#include <fmt/core.h>

#include "cli/flags/settings_file.h"
#include "core/error.h"
#include "solver/options/option_table.h"
#include "solver/options/presets.h"

namespace voxflow {
namespace {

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

Settings solver_settings(const Arguments& arguments) {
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
  return settings;
}

}  // namespace voxflow
