#include "solver/guide/rigid_term.h"

#include "ops/basic/arithmetic.h"
#include "ops/image/blur.h"
#include "solver/guide/field_samples.h"
#include "solver/guide/marks.h"
#include "solver/guide/point_fit.h"

namespace voxflow {
namespace {

constexpr double body_stiffness = 3;

/// Where each body's rigid motion takes its points before the alignment; nothing for a body without points.
using RigidMotions = std::vector<std::optional<Affine>>;

class RigidTerm : public Constraint {
 public:
  explicit RigidTerm(Bodies bodies) : Constraint(body_stiffness), bodies_(std::move(bodies)) {}

  StoredPlanes marks_on(const SolverJob& job, const Level& level) const override {
    return stored_marks(job, bodies_.numbers, level.fixed);
  }

  // The blurred corrections take the surroundings along, and the last is exact.
  void enforce(const SolverJob& job, const Level& level, const Affine& alignment, StoredPlanes& field) const override {
    Device& device = job.device;
    const RigidMotions motions =
        fit(level, alignment, [&](const std::vector<Vec3>& positions) { return sample_field(job, field, positions); });
    const StoredPlanes numbers = marks_on(job, level);
    for (const double sigma : {2.0, 2.0, 1.5, 1.5, 1.0, 1.0, 1.0, 0.0}) {
      const Vec3 voxels = level.in_voxels(sigma);
      correct(job, level, 3 * voxels, field, [&](const Level& block, const Box& box, const Planes& part) {
        Planes way = pull_towards(device, block, motions, numbers.load(box), part).way;
        Planes sum = device.lease_like(part);
        blur(device, std::move(way), voxels, sum);
        combine(device, 1, part, 1, sum, sum);
        return sum;
      });
    }
  }

 private:
  Pull pull(const TermInput& input, const Affine& alignment) const override {
    const RigidMotions motions = fit(input.level, alignment, [&](const std::vector<Vec3>& positions) {
      return sample_field(input.device, input.field, positions);
    });
    return pull_towards(input.device, input.level, motions, input.fixed.image, input.field);
  }

  /// To the points that lie on the level's grid. It is the whole map that must be rigid, with the alignment.
  RigidMotions fit(const Level& level, const Affine& alignment,
                   const std::function<std::vector<Vec3>(const std::vector<Vec3>&)>& sample) const {
    const Affine to_index = level.fixed.world_to_index();
    std::vector<LandmarkPairs> points(bodies_.points.size());
    std::vector<Vec3> positions;
    for (std::size_t body = 0; body < points.size(); ++body) {
      for (const Vec3& point : bodies_.points[body]) {
        const Vec3 position = to_index(point);
        if (!lies_in(whole(level.fixed.size), position)) continue;
        positions.push_back(position);
        points[body].fixed.push_back(point);
      }
    }
    const std::vector<Vec3> vectors = sample(positions);
    // A fit cannot mirror, so it is made without the alignment's own turn or mirror.
    const Affine stretch = Affine{transpose(polar_factor(alignment.linear))} * alignment;
    const Affine unstretch = inverse(stretch);
    const Mat3 to_world = level.units_to_world();
    RigidMotions motions(points.size());
    auto vector = vectors.begin();
    for (std::size_t body = 0; body < points.size(); ++body) {
      LandmarkPairs& pairs = points[body];
      for (const Vec3& point : pairs.fixed) pairs.moving.push_back(stretch(point + to_world * *vector++));
      if (!pairs.fixed.empty()) motions[body] = unstretch * fit_to_points(pairs, FitKind::Rigid);
    }
    return motions;
  }

  static Pull pull_towards(Device& device, const Level& level, const RigidMotions& motions, const Planes& numbers,
                           const Planes& field) {
    const Affine to_units{inverse(level.units_to_world())};
    std::vector<BodyMotion> table(motions.size());
    for (std::size_t body = 0; body < motions.size(); ++body) {
      if (motions[body]) table[body] = {to_map(to_units * displacement_on(level.fixed, *motions[body])), 1};
    }
    return pull_of_bodies(device, numbers, table, field, movable_axes(level));
  }

  Bodies bodies_;
};

}  // namespace

std::shared_ptr<const Constraint> rigid_term(Bodies bodies) { return std::make_shared<RigidTerm>(std::move(bodies)); }

}  // namespace voxflow
