#pragma once
// Text as rows of cells, before anything is known of its header.

#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace voxflow {

using Cells = std::vector<std::string>;

struct TableRow {
  int line = 0;           ///< Where it starts in the file, from 1.
  Cells cells;            ///< Without the blanks around them, and without empty ones at the end.
  Cells texts{};          ///< All cells, with the blanks that belong to them.
  bool has_hash = false;  ///< Whether it starts with a # that may mark a comment.

  /// Empty past the last cell.
  const std::string& operator[](std::size_t column) const;
};

struct SplitRows {
  std::vector<TableRow> rows;       ///< Without empty ones.
  std::optional<int> open_quote{};  ///< The line of a quote that is not closed. The rows end there.
  std::vector<int> empty_lines{};   ///< Those with three or more cells, all of them empty.
};

/// What becomes of the blanks around a cell that is not quoted.
enum class Blanks { Dropped, Kept };

/// A space as the separator stands for any run of spaces and tabs.
SplitRows split_rows(std::string_view text, char separator, Blanks blanks = Blanks::Dropped,
                     int most_lines = std::numeric_limits<int>::max());

}  // namespace voxflow
