#pragma once

#include "report/batch_record.h"
#include "report/measure_table.h"

namespace voxflow {

/// With a label's id, it names that label's Dice among a row's measures.
inline constexpr std::string_view label_dice_prefix = "dice_label_";

struct BatchResults {
  struct Row {
    std::string name;
    std::vector<std::string> cells;  ///< Under `columns`.
    RowRecord record;
  };

  std::vector<std::string> columns;  ///< Those of the manifest that are repeated beside the measures.
  std::vector<Row> rows;
};

/// In the manifest's order.
MeasureTable results_table(const BatchResults& results);

/// A page with the worst rows first, which links to the files in their folders.
std::string results_index(const BatchResults& results);

}  // namespace voxflow
