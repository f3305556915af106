#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/verdict.h"

namespace voxflow {

/// What became of one row of a batch.
struct RowRecord {
  /// From worst to best.
  enum class Status { Error, Pending, Done };

  Status status = Status::Pending;
  std::string signature{};                       ///< Of the inputs and options that it holds for.
  std::map<std::string, std::string> outputs{};  ///< The stamp of each file in the row's folder.
  Grade grade = Grade::Good;
  std::map<std::string, double> measures{};  ///< By the names of their columns in the results.
  std::vector<std::string> messages{};       ///< The error, or the doubts and warnings.
};

std::string to_json(const RowRecord& record);

/// Nothing if the text is damaged. Throws a DataError if it has another format_version.
std::optional<RowRecord> parse_row_record(std::string_view text);

}  // namespace voxflow
