#include "cli/flags/flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cerrno>
#include <sstream>

#include "core/error.h"
#include "core/text/text.h"
#include "os/process.h"

namespace voxflow {
namespace {

namespace po = boost::program_options;

constexpr unsigned help_width = 110;

po::options_description describe(const Syntax& syntax) {
  po::options_description all(help_width);
  for (const FlagGroup& group : syntax.groups) {
    po::options_description described(group.heading, help_width);
    for (const Flag& flag : group.flags) {
      if (flag.value_name.empty()) {
        described.add_options()(flag.name.c_str(), flag.help.c_str());
      } else {
        described.add_options()(flag.name.c_str(), po::value<std::string>()->value_name(flag.value_name),
                                flag.help.c_str());
      }
    }
    all.add(described);
  }
  return all;
}

bool may_repeat(const Syntax& syntax, const std::string& name) {
  return std::ranges::any_of(syntax.groups, [&](const FlagGroup& group) {
    return std::ranges::any_of(group.flags, [&](const Flag& flag) { return flag.repeats && flag.name == name; });
  });
}

/// Scripts for ANTs write [ FILE, 1 ] without quotes, which the shell splits.
std::vector<std::string> with_brackets_joined(const std::vector<std::string>& words) {
  std::vector<std::string> joined;
  for (auto word = words.begin(); word != words.end(); ++word) {
    joined.push_back(*word);
    if (!word->starts_with('[') || word->find(']') != std::string::npos) continue;
    const auto last = std::find_if(word + 1, words.end(), [](const std::string& later) {
      return later.ends_with(']') || later.starts_with('[') || later.starts_with('-');
    });
    if (last == words.end() || !last->ends_with(']') || last->starts_with('[')) continue;
    while (word != last) joined.back() += " " + *++word;
  }
  return joined;
}

}  // namespace

Arguments::Arguments(const Syntax& syntax, const std::vector<std::string>& words) : words_(words) {
  // An abbreviation that works today would break a script when a later flag shares its start.
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description description = describe(syntax);
  try {
    po::command_line_parser parser(with_brackets_joined(words));
    for (const po::option& option : parser.options(description).style(style).run().options) {
      const std::string& name = option.string_key;
      const std::string value = option.value.empty() ? "true" : option.value.front();
      if (value.empty()) throw UsageError(name.empty() ? "an argument is empty" : fmt::format("--{} is empty", name));
      if (has(name) && !may_repeat(syntax, name)) throw UsageError(fmt::format("--{} is given twice", name));
      if (!name.empty() && value.starts_with("--")) throw UsageError(fmt::format("--{} needs a value", name));
      (name.empty() ? positional_ : values_[name]).push_back(value);
    }
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

std::vector<std::string> Arguments::all(const std::string& flag) const {
  return has(flag) ? values_.at(flag) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& flag) const { return has(flag) ? values_.at(flag).front() : ""; }

std::vector<std::string> Arguments::command_line(const std::string& command) const {
  std::vector<std::string> line{program_name(), command};
  line.insert(line.end(), words_.begin(), words_.end());
  return line;
}

void Arguments::require_no_positional() const {
  if (!positional_.empty()) throw UsageError(fmt::format("'{}' belongs to no option", positional_.front()));
}

std::optional<int> Arguments::whole_number(const std::string& flag, int low, int high) const {
  return parsed(flag, fmt::format("a whole number from {} to {}", low, high),
                [&](const std::string& text) { return parse_within(text, low, high); });
}

void Arguments::refuse(const std::string& flag, const std::string& allowed) const {
  throw UsageError(fmt::format("--{} is '{}', but must be {}", flag, text(flag), allowed));
}

std::string help_text(const Syntax& syntax) {
  std::ostringstream text;
  text << "Usage: voxflow " << syntax.usage << "\n\n" << syntax.description << "\n";
  if (!syntax.examples.empty()) text << "\nExamples:\n" << syntax.examples;
  text << describe(syntax);
  return text.str();
}

}  // namespace voxflow
