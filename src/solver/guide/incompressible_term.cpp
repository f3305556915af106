#include "solver/guide/incompressible_term.h"

#include <cmath>

#include "ops/field/jacobian.h"
#include "ops/guide/expansion.h"
#include "solver/guide/marks.h"

namespace voxflow {
namespace {

constexpr double pressure_stiffness = 3;
constexpr int closing_projections = 8;

class IncompressibleTerm : public Constraint {
 public:
  explicit IncompressibleTerm(Volume mask) : Constraint(pressure_stiffness), mask_(std::move(mask)) {
    if (!mask_.data) return;
    for (float& mark : mask_.writable()) mark = mark != 0 ? 1 : 0;
  }

  StoredPlanes marks_on(const SolverJob& job, const Level& level) const override {
    return stored_marks(job, mask_, level.fixed);
  }

  void enforce(const SolverJob& job, const Level& level, const Affine& alignment, StoredPlanes& field) const override {
    const StoredPlanes mask = marks_on(job, level);
    for (int projection = 0; projection < closing_projections; ++projection) {
      correct(job, level, level.in_voxels(reach_of_potential) + Vec3(1, 1, 1), field,
              [&](const Level& block, const Box& box, const Planes& part) {
                const Planes step = way_on(job.device, block, alignment, mask.load(box), part);
                Planes composed = job.device.lease_like(part);
                compose(job.device, step, 1, part, block.spacing, composed);
                return composed;
              });
    }
  }

 private:
  Pull pull(const TermInput& input, const Affine& alignment) const override {
    return {way_on(input.device, input.level, alignment, input.fixed.image, input.field), input.fixed.image};
  }

  /// It is the whole map that must keep the volume, with the alignment.
  static Planes way_on(Device& device, const Level& level, const Affine& alignment, const Planes& mask,
                       const Planes& field) {
    Planes change = device.lease(field.size(), 1);
    jacobian(device, field, Mat3::diagonal(level.spacing), Determinant::Mean, change);
    change = dilatation(device, change, std::abs(determinant(alignment.linear)), mask);
    return way_against(device, change, level.spacing, movable_axes(level));
  }

  Volume mask_;
};

}  // namespace

std::shared_ptr<const Constraint> incompressible_term(Volume mask) {
  return std::make_shared<IncompressibleTerm>(std::move(mask));
}

}  // namespace voxflow
