#include "solver/options/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "solver/options/option_table.h"
#include "solver/options/presets.h"

namespace voxflow {

void Settings::set(const std::string& name, std::string_view text) {
  if (name == "preset") {
    preset = voxflow::preset(text).preset;
  } else {
    Options scratch;
    given[name] = set_option(scratch, name, text);
  }
}

void Settings::use_init(Spelling spelling) {
  const std::string align = given.contains("align") ? to_text(given.at("align")) : "none";
  if (align == "center") {
    throw UsageError(fmt::format("{} takes the place of {}; give only one", setting("init", {}, spelling),
                                 setting("align", "center", spelling)));
  }
  has_init = true;
  refines_init = align != "none";
}

void Settings::fall_back_on(const Settings& weaker) {
  if (preset.empty()) preset = weaker.preset;
  given.insert(weaker.given.begin(), weaker.given.end());
}

Options Settings::laid_over(Options base) const {
  // The margin leaves a small shift to the deformation. Whoever asks for an alignment wants its optimum instead.
  if (given.contains("align") || affine_only) base.align_margin = 0;
  // Alone, the alignment of one person must not stretch. Before a deformation, a stretch only shortens the way.
  if (affine_only && base.preset == "multimodal") base.align = Align::Rigid;
  for (const auto& [name, value] : given) set_option(base, name, to_text(value));
  if (base.chooses || base.measure_noise) {
    for (const auto& entry : given) base.given.insert(entry.first);
  }
  // An alignment would move along the axes that are to hold still.
  if (base.chooses && base.axes != Options{}.axes && !given.contains("align") && !affine_only) base.align = Align::None;
  if (has_init && !refines_init) base.align = Align::None;
  if (affine_only) base.warps = {{0}};
  if (affine_only && !has_init && base.align == Align::None) {
    throw UsageError(
        fmt::format("{} needs an alignment; add {} or rigid", setting("affine_only"), setting("align", "affine")));
  }
  return base;
}

Options Settings::options() const { return laid_over(voxflow::preset(preset.empty() ? "auto" : preset)); }

Settings settings_from(const std::vector<std::pair<std::string, std::string>>& entries) {
  std::map<std::string, std::string> texts;
  for (auto [key, text] : entries) {
    std::ranges::replace(key, '-', '_');
    if (!texts.emplace(key, text).second) throw UsageError(key + " is given twice");
  }
  if (const auto version = texts.extract("format_version"); version && version.mapped() != "1")
    throw UsageError(fmt::format("format_version is '{}', but this voxflow reads version 1", version.mapped()));
  Settings settings;
  for (const auto& [key, text] : texts) settings.set(key, text);
  return settings;
}

}  // namespace voxflow
