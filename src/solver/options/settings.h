#pragma once

#include <map>

#include "core/text/spelling.h"
#include "core/value.h"
#include "solver/options/options.h"

namespace voxflow {

/// What the user asked for: a preset by name, and the options that were given. These stay apart from the preset's
/// values, so that they can be laid over whichever preset is chosen. Each function may throw a UsageError.
struct Settings {
  std::string preset{};  ///< Empty for the default.
  std::map<std::string, Value> given{};
  bool has_init = false;      ///< An earlier result takes the place of the alignment.
  bool refines_init = false;  ///< Or the alignment sets out from it.
  bool affine_only = false;   ///< No deformation follows the alignment.

  /// Sets `preset` or an option, from its text.
  void set(const std::string& name, std::string_view text);
  /// Sets `has_init`. An alignment that is given here refines the earlier result; one from weaker settings just yields.
  void use_init(Spelling spelling = users_spelling);
  /// Takes from `weaker` what is not given here.
  void fall_back_on(const Settings& weaker);

  /// A preset's options, overridden by these settings.
  Options laid_over(Options base) const;
  /// The same for the preset that they name.
  Options options() const;
};

/// From the keys and values of a config file.
Settings settings_from(const std::vector<std::pair<std::string, std::string>>& entries);

}  // namespace voxflow
