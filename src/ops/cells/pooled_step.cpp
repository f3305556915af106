#include "ops/cells/pooled_step.h"

#include "ops/data_term/quadratic_form.h"

namespace voxflow {

StepProblem pool(Device& device, const TvL1& problem, const StepProblem& voxels, const Cells& cells) {
  const auto& [data_term, base] = voxels;
  StepProblem pooled{device.lease(cells.size, QuadraticForm::planes, base.format),
                     device.lease(cells.size, 3, base.format)};
  device.launch({"pool", {{"STATE", base.format}, {"QUADRATIC", data_term.components == QuadraticForm::planes}}},
                cells.size,
                {pooled.base.layout, cells.stride, base.layout, float(1 / (problem.tau * problem.lambda)),
                 float(problem.huber_data), data_term, base, pooled.data_term, pooled.base});
  return pooled;
}

Planes spread(Device& device, const Planes& step, const Cells& cells, const Size3& size) {
  Planes on_voxels = device.lease(size, 3, step.format);
  device.launch({"spread", {{"STATE", step.format}}}, size,
                {on_voxels.layout, cells.stride, step.layout, step, on_voxels});
  return on_voxels;
}

}  // namespace voxflow
