#include "solver/guide/landmark_term.h"

#include <algorithm>

#include "ops/basic/arithmetic.h"
#include "solver/guide/field_samples.h"

namespace voxflow {
namespace {

constexpr double landmark_stiffness = 30;
/// In units.
constexpr double spring_radius = 5;

struct Miss {
  Vec3 position;  ///< Of a fixed landmark, in voxels.
  Vec3 way;       ///< What the field lacks there, in units.
};

/// The part of a way that exceeds this length.
Vec3 excess_over(double length, const Vec3& way) {
  return norm(way) > length ? (1 - length / norm(way)) * way : Vec3();
}

class LandmarkTerm : public Constraint {
 public:
  explicit LandmarkTerm(LandmarkPairs landmarks) : Constraint(landmark_stiffness), landmarks_(std::move(landmarks)) {}

  // Successive corrections with a shrinking radius (Cressman, 1959).
  void enforce(const SolverJob& job, const Level& level, const Affine& alignment, StoredPlanes& field) const override {
    const auto take = [&](double radius, const std::function<Vec3(const Vec3&)>& part_of) {
      const Vec3 reach = reach_on(level, radius);
      correct(job, level, reach, field, [&](const Level& block, const Box&, const Planes& part) {
        std::vector<PointPull> points;
        for (const auto& [position, way] : misses(job.device, block, alignment, part))
          points.push_back({per_axis(position), per_axis(part_of(way))});
        const Planes way = pull_of_points(job.device, part.size(), std::move(points), reach).way;
        Planes sum = job.device.lease_like(part);
        // The kernel's slope is at most 1.7 over its radius, so so short a way cannot fold the field by itself.
        add_step(job.device, way, radius / 4, part, sum);
        return sum;
      });
    };
    // A long miss is mostly the landmark's own, as where organs slide. So a wide correction takes only what the
    // narrower ones could not, and a share of the first unit.
    for (const double radius : {24.0, 17.0, 12.0, 8.5, 6.0, 4.2})
      take(radius, [&](const Vec3& way) { return excess_over(radius / 4, way) + 0.25 * (way - excess_over(1, way)); });
    for (int round = 0; round < 6; ++round) take(3, std::identity());
  }

 private:
  // A level cannot resolve a miss within one of its voxels, and to pull there would only drag the surroundings.
  Pull pull(const TermInput& input, const Affine& alignment) const override {
    std::vector<PointPull> points;
    for (const auto& [position, way] : misses(input.device, input.level, alignment, input.field)) {
      if (norm(way) > 1) points.push_back({per_axis(position), per_axis(excess_over(1, way))});
    }
    return pull_of_points(input.device, input.field.size(), std::move(points), reach_on(input.level, spring_radius));
  }

  /// Even in thick slices, it covers the voxels between which a landmark is interpolated.
  static Vec3 reach_on(const Level& level, double radius) {
    Vec3 voxels = level.in_voxels(radius);
    for (double& along : voxels.values) along = std::max(along, 1.5);
    return voxels;
  }

  /// Of the landmarks that lie on the level's grid.
  std::vector<Miss> misses(Device& device, const Level& level, const Affine& alignment, const Planes& field) const {
    const Affine to_index = level.fixed.world_to_index();
    const Affine back = inverse(alignment);
    const Mat3 to_units = inverse(level.units_to_world());
    std::vector<Vec3> positions;
    std::vector<Vec3> wanted;
    for (std::size_t i = 0; i < landmarks_.fixed.size(); ++i) {
      const Vec3 position = to_index(landmarks_.fixed[i]);
      // A level keeps the centres of the corner voxels, so it ends a little farther out, never farther in.
      if (!lies_in(whole(level.fixed.size), position)) continue;
      positions.push_back(position);
      wanted.push_back(to_units * (back(landmarks_.moving[i]) - landmarks_.fixed[i]));
    }
    const std::vector<Vec3> present = sample_field(device, field, positions);
    const Mat3 movable = Mat3::diagonal(movable_axes(level));
    std::vector<Miss> left(positions.size());
    for (std::size_t i = 0; i < left.size(); ++i) left[i] = {positions[i], movable * (wanted[i] - present[i])};
    return left;
  }

  LandmarkPairs landmarks_;
};

}  // namespace

std::shared_ptr<const Constraint> landmark_term(const LandmarkPairs& landmarks, const Grid& fixed) {
  LandmarkPairs inside;
  const Affine to_index = fixed.world_to_index();
  for (std::size_t i = 0; i < landmarks.fixed.size(); ++i) {
    if (!lies_in(whole(fixed.size), to_index(landmarks.fixed[i]))) continue;
    inside.fixed.push_back(landmarks.fixed[i]);
    inside.moving.push_back(landmarks.moving[i]);
  }
  return std::make_shared<LandmarkTerm>(std::move(inside));
}

}  // namespace voxflow
