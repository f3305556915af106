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

/// The shift of a centre along x, y and z in millimetres, and the turns about it in radians: about x first, then y, z.
struct RigidParameters {
  Vec3 shift{};
  Vec3 turns{};
};

/// Of the rigid part of a map.
RigidParameters rigid_parameters(const Affine& map, const Vec3& center);

/// By Power et al. (2012): the sum of all six changes, with turns as arcs at 50 mm.
double framewise_displacement(const RigidParameters& before, const RigidParameters& after);

/// One frame of a series, against the reference.
struct FrameRow {
  std::string source{};
  Summary summary{};
  Displacements displacements{};  ///< In millimetres.
  std::vector<LabelVolume> labels{};
  Grade grade = Grade::Good;
  std::vector<std::string> messages{};  ///< The reasons for a poor grade, and the warnings.
  std::optional<RigidParameters> rigid{};
  bool is_spoilt = false;  ///< It has no part in a mean, and its motion is taken from its neighbours.

  /// Lowers the grade to that one, unless it is worse already.
  void object(Grade at_best, std::string reason);
};

/// With a column for each label of any frame. Times are left empty without a step.
MeasureTable frame_table(const std::vector<FrameRow>& rows, std::optional<double> time_step);

}  // namespace voxflow
