#pragma once

#include <cstdint>
#include <optional>

#include "report/measure_table.h"
#include "report/verdict.h"

namespace voxflow {

struct Displacements {
  double mean = 0;
  double greatest = 0;
};

struct LabelVolume {
  std::int64_t label = 0;
  double millilitres = 0;
};

/// One frame of a series, against the reference.
struct FrameRow {
  std::string source{};
  Summary summary{};
  Displacements displacements{};  ///< In millimetres.
  std::vector<LabelVolume> labels{};
  Grade grade = Grade::Good;
  std::vector<std::string> messages{};  ///< The reasons for a poor grade, and the warnings.
};

/// With a column for each label of any frame. Times are left empty without a step.
MeasureTable frame_table(const std::vector<FrameRow>& rows, std::optional<double> time_step);

}  // namespace voxflow
