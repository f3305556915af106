#pragma once

#include "report/measure_table.h"

namespace voxflow {

struct Figure {
  std::string measure;
  Value after;
  std::optional<double> before{};  ///< With the volumes where their headers put them.
  std::optional<std::int64_t> label{};
};

struct Evaluation {
  std::vector<Figure> figures;
  std::vector<std::string> warnings;
};

/// A table and CSV have a row for each figure. JSON has "before" and "after", each with the measures as its keys.
std::string format_evaluation(const Evaluation& evaluation, TableFormat format);

}  // namespace voxflow
