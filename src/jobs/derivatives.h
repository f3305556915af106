#pragma once

#include "core/error.h"
#include "field/measure/cylindrical_strain.h"
#include "field/measure/strain.h"
#include "report/measure_table.h"

namespace voxflow {

/// What the Jacobian and the strain are taken of.
struct DerivativeInputs {
  Named<Field> field;
  bool removes_affine = false;
  std::optional<Named<Affine>> affine{};  ///< The one to remove; by default the closest.
  double window = 0;
  double gauge = 0;
  std::optional<Named<LabelMap>> labels{};
};

struct StrainRequest {
  StrainTensor tensor = StrainTensor::GreenLagrange;
  std::vector<std::int64_t> myocardium{};  ///< The labels of a ventricle's wall, for the strains about its long axis.
  bool wants_motion = false;               ///< The displacement and the Jacobian too.
};

struct MeasuredStrain : Strain {
  MeasureTable table{};
  std::optional<LabelMap> labels{};  ///< On the field's grid.
  std::optional<LongAxis> axis{};
  std::optional<Image> cylindrical{};
  std::optional<Field> displacement{};  ///< Without the affine part, if that was removed.
  std::optional<Volume> jacobian{};
};

// Each table has a row for each label, and no column if there are no labels.

std::pair<Volume, MeasureTable> measure_jacobian(Device& device, const DerivativeInputs& inputs, bool log,
                                                 const Warn& warn);
MeasuredStrain measure_strain(Device& device, const DerivativeInputs& inputs, const StrainRequest& request,
                              const Warn& warn);

}  // namespace voxflow
