#pragma once

#include "report/run_report.h"

namespace voxflow {

/// From best to worst.
enum class Grade { Good, Doubtful, Failed };

/// "good", "doubtful" or "failed".
const char* name_of(Grade grade);

struct JudgedMeasure {
  std::string name;
  std::string value;
  Grade grade = Grade::Good;
};

/// What the numbers say about a run. They cannot tell whether matching structures are the same anatomy.
struct Verdict {
  Grade grade = Grade::Good;
  std::string headline{};
  std::vector<std::string> reasons{};  ///< The worst first; never empty.
  std::vector<JudgedMeasure> measures{};
};

Verdict judge_run(const RunReport& report);

}  // namespace voxflow
