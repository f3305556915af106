#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace voxflow {

struct Flag {
  std::string name;        ///< "output,o" gives it a short form too.
  std::string value_name;  ///< Empty for a switch.
  std::string help;
  bool repeats = false;
};

struct FlagGroup {
  std::string heading;
  std::vector<Flag> flags;
};

/// What a subcommand takes, and its help.
struct Syntax {
  std::string usage;
  std::string description;
  std::vector<FlagGroup> groups{};
  std::string examples{};
};

/// What the user typed, still as text.
class Arguments {
 public:
  /// Throws a UsageError for an unknown, repeated or empty flag.
  Arguments(const Syntax& syntax, const std::vector<std::string>& words);

  const std::vector<std::string>& positional() const { return positional_; }
  bool has(const std::string& flag) const { return values_.contains(flag); }
  std::vector<std::string> all(const std::string& flag) const;
  /// Empty if the flag is absent.
  std::string text(const std::string& flag) const;

  /// All words as they were typed, after the program's and this command's name.
  std::vector<std::string> command_line(const std::string& command) const;

  void require_no_positional() const;
  std::optional<int> whole_number(const std::string& flag, int low, int high) const;

  /// Nothing if the flag is absent; a UsageError that says what is `allowed` if `parser` gives nothing.
  template <typename Parser>
  auto parsed(const std::string& flag, const std::string& allowed, Parser parser) const -> decltype(parser(flag)) {
    if (!has(flag)) return std::nullopt;
    auto value = parser(text(flag));
    if (!value) refuse(flag, allowed);
    return value;
  }

 private:
  [[noreturn]] void refuse(const std::string& flag, const std::string& allowed) const;

  std::vector<std::string> words_;
  std::vector<std::string> positional_;
  std::map<std::string, std::vector<std::string>> values_;
};

std::string help_text(const Syntax& syntax);

}  // namespace voxflow
