#include "cli/flags/verdict_flags.h"

#include <fmt/format.h>

#include "cli/flags/common_flags.h"

namespace voxflow {
namespace {

const char* in_words(Grade grade) { return grade == Grade::Failed ? "likely failed" : name_of(grade); }

std::optional<Grade> parse_requirement(const std::string& text) {
  for (const Grade grade : {Grade::Good, Grade::Doubtful}) {
    if (text == name_of(grade)) return grade;
  }
  return std::nullopt;
}

}  // namespace

Flag require_flag() { return {"require", "VERDICT", "good or doubtful: a worse verdict exits with 5, after writing"}; }

Grade required_grade(const Arguments& arguments) {
  return arguments.parsed("require", "good or doubtful", parse_requirement).value_or(Grade::Failed);
}

void enforce(Grade required, Grade worst) {
  if (worst <= required) return;
  throw UnmetRequirement(fmt::format("the outputs are written, but the verdict '{}' does not meet --require {}",
                                     in_words(worst), name_of(required)));
}

void print_verdict(const Verdict& verdict, bool is_quiet) {
  if (is_quiet && verdict.grade == Grade::Good) return;
  tell("Verdict: {}. {}\n", in_words(verdict.grade), fmt::join(verdict.reasons, " "));
}

}  // namespace voxflow
