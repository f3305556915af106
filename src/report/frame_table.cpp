#include "report/frame_table.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numbers>

namespace voxflow {

RigidParameters rigid_parameters(const Affine& map, const Vec3& center) {
  const Mat3 turn = polar_factor(map.linear);
  // Adding zero takes the sign off a negative one.
  return {map(center) - center,
          {std::atan2(turn[2][1], turn[2][2]) + 0.0, std::atan2(-turn[2][0], std::hypot(turn[2][1], turn[2][2])) + 0.0,
           std::atan2(turn[1][0], turn[0][0]) + 0.0}};
}

double framewise_displacement(const RigidParameters& before, const RigidParameters& after) {
  constexpr double head_radius = 50;
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += std::abs(after.shift[axis] - before.shift[axis]) +
           head_radius * std::abs(std::remainder(after.turns[axis] - before.turns[axis], 2 * std::numbers::pi));
  }
  return sum;
}

void FrameRow::object(Grade at_best, std::string reason) {
  grade = std::max(grade, at_best);
  messages.push_back(std::move(reason));
}

MeasureTable frame_table(const std::vector<FrameRow>& rows, std::optional<double> time_step) {
  std::map<std::int64_t, double> no_volumes;
  for (const FrameRow& row : rows) {
    for (const LabelVolume& volume : row.labels) no_volumes[volume.label] = 0;
  }
  MeasureTable table{.columns = {"frame", "time_s", "source", "verdict", "similarity_before", "similarity_after",
                                 "overlap", "mean_displacement_mm", "max_displacement_mm", "jacobian_min",
                                 "jacobian_max", "folded_voxels", "message"},
                     .csv_number = "{:.6g}"};
  if (!rows.empty() && rows[0].rigid) {
    table.columns.insert(table.columns.end(),
                         {"trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z", "framewise_displacement"});
  }
  for (const auto& [label, none] : no_volumes) table.columns.push_back(fmt::format("label_{}_ml", label));
  std::optional<RigidParameters> last;
  for (const FrameRow& row : rows) {
    const Summary& summary = row.summary;
    const std::int64_t frame = std::ssize(table.rows);
    table.rows.push_back({frame, frame * time_step.value_or(NAN), row.source, name_of(row.grade),
                          summary.similarity_before, summary.similarity_after, summary.overlap, row.displacements.mean,
                          row.displacements.greatest, summary.least_jacobian, summary.greatest_jacobian,
                          static_cast<std::int64_t>(summary.folded_voxels),
                          fmt::to_string(fmt::join(row.messages, " "))});
    if (row.rigid) {
      for (const Vec3& three : {row.rigid->shift, row.rigid->turns})
        table.rows.back().insert(table.rows.back().end(), three.values.begin(), three.values.end());
      table.rows.back().emplace_back(last ? framewise_displacement(*last, *row.rigid) : NAN);
      last = row.rigid;
    }
    std::map<std::int64_t, double> volumes = no_volumes;
    for (const LabelVolume& volume : row.labels) volumes[volume.label] = volume.millilitres;
    for (const auto& [label, millilitres] : volumes) table.rows.back().emplace_back(millilitres);
  }
  return table;
}

}  // namespace voxflow
