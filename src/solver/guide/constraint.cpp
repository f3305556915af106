#include "solver/guide/constraint.h"

#include <cmath>

namespace voxflow {

void Constraint::add_to(const TermInput& input, QuadraticForm& form) const {
  add_pull(input.device, pull_on(input), input.problem.tau * stiffness_, form);
}

double Constraint::energy(const TermInput& input) const {
  return stiffness_ * pull_energy(input.device, pull_on(input));
}

Pull Constraint::pull_on(const TermInput& input) const {
  const Level& level = input.level;
  return pull(input, level.moving.index_to_world() * input.to_moving * level.fixed.world_to_index());
}

Vec3 Constraint::movable_axes(const Level& level) {
  Vec3 axes = level.free_axes;
  for (int axis = 0; axis < 3; ++axis) {
    if (level.fixed.size[axis] == 1) axes[axis] = 0;
  }
  return axes;
}

void Constraint::correct(const SolverJob& job, const Level& level, const Vec3& reach, StoredPlanes& field,
                         const Correction& correction) {
  Size3 halo;
  for (int axis = 0; axis < 3; ++axis) halo[axis] = static_cast<int>(std::ceil(reach[axis])) + 1;
  const auto compute = [&](const Box& box) {
    Level block = level;
    block.fixed = cropped(level.fixed, box);
    return correction(block, box, field.load(box));
  };
  field = StoredPlanes::computed(job, field.size(), 3, Format::Float, compute, halo);
}

}  // namespace voxflow
