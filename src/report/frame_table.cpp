#include "report/frame_table.h"

#include <fmt/format.h>

#include <map>

#include "core/text/csv.h"

namespace voxflow {

std::string frame_table(const std::vector<FrameRow>& rows, std::optional<double> time_step) {
  std::map<std::int64_t, double> no_volumes;
  for (const FrameRow& row : rows) {
    for (const LabelVolume& volume : row.labels) no_volumes[volume.label] = 0;
  }
  std::vector<std::string> cells{"frame",
                                 "time_s",
                                 "source",
                                 "verdict",
                                 "similarity_before",
                                 "similarity_after",
                                 "overlap",
                                 "mean_displacement_mm",
                                 "max_displacement_mm",
                                 "jacobian_min",
                                 "jacobian_max",
                                 "folded_voxels",
                                 "message"};
  for (const auto& [label, none] : no_volumes) cells.push_back(fmt::format("label_{}_ml", label));
  std::string table = csv_line(cells);

  const auto number = [](double value) { return fmt::format("{:.6g}", value); };
  int frame = 0;
  for (const FrameRow& row : rows) {
    const Summary& summary = row.summary;
    cells = {std::to_string(frame),
             time_step ? number(frame * *time_step) : "",
             row.source,
             name_of(row.grade),
             number(summary.similarity_before),
             number(summary.similarity_after),
             number(summary.overlap),
             number(row.displacements.mean),
             number(row.displacements.greatest),
             number(summary.least_jacobian),
             number(summary.greatest_jacobian),
             std::to_string(summary.folded_voxels),
             fmt::to_string(fmt::join(row.messages, " "))};
    std::map<std::int64_t, double> volumes = no_volumes;
    for (const LabelVolume& volume : row.labels) volumes[volume.label] = volume.millilitres;
    for (const auto& [label, millilitres] : volumes) cells.push_back(number(millilitres));
    table += csv_line(cells);
    ++frame;
  }
  return table;
}

}  // namespace voxflow
