#pragma once

#include "core/error.h"
#include "field/measure/label_map.h"
#include "field/measure/strain.h"
#include "report/measure_table.h"

namespace voxflow {

/// What the Jacobian and the strain are taken of.
struct DerivativeInputs {
  Named<Field> field;
  bool removes_affine = false;
  std::optional<Named<Affine>> affine{};  ///< The one to remove; by default the closest.
  double window = 0;
  std::optional<Named<LabelMap>> labels{};
};

// Each table has a row for each label, and no column if there are no labels.

std::pair<Volume, MeasureTable> measure_jacobian(Device& device, const DerivativeInputs& inputs, bool log,
                                                 const Warn& warn);
std::pair<Strain, MeasureTable> measure_strain(Device& device, const DerivativeInputs& inputs, StrainTensor tensor);

}  // namespace voxflow
