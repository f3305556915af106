#include "report/frame_table.h"

#include <fmt/format.h>

#include <cmath>
#include <map>

namespace voxflow {

MeasureTable frame_table(const std::vector<FrameRow>& rows, std::optional<double> time_step) {
  std::map<std::int64_t, double> no_volumes;
  for (const FrameRow& row : rows) {
    for (const LabelVolume& volume : row.labels) no_volumes[volume.label] = 0;
  }
  MeasureTable table{.columns = {"frame", "time_s", "source", "verdict", "similarity_before", "similarity_after",
                                 "overlap", "mean_displacement_mm", "max_displacement_mm", "jacobian_min",
                                 "jacobian_max", "folded_voxels", "message"},
                     .csv_number = "{:.6g}"};
  for (const auto& [label, none] : no_volumes) table.columns.push_back(fmt::format("label_{}_ml", label));
  for (const FrameRow& row : rows) {
    const Summary& summary = row.summary;
    const std::int64_t frame = std::ssize(table.rows);
    table.rows.push_back({frame, frame * time_step.value_or(NAN), row.source, name_of(row.grade),
                          summary.similarity_before, summary.similarity_after, summary.overlap, row.displacements.mean,
                          row.displacements.greatest, summary.least_jacobian, summary.greatest_jacobian,
                          static_cast<std::int64_t>(summary.folded_voxels),
                          fmt::to_string(fmt::join(row.messages, " "))});
    std::map<std::int64_t, double> volumes = no_volumes;
    for (const LabelVolume& volume : row.labels) volumes[volume.label] = volume.millilitres;
    for (const auto& [label, millilitres] : volumes) table.rows.back().emplace_back(millilitres);
  }
  return table;
}

}  // namespace voxflow
