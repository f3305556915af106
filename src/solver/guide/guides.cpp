#include "solver/guide/guides.h"

#include "solver/guide/incompressible_term.h"
#include "solver/guide/label_term.h"
#include "solver/guide/landmark_term.h"
#include "solver/guide/marks.h"
#include "solver/guide/rigid_term.h"

namespace voxflow {

Guides::Guides(const SolverJob& job, const Pair& pair) : job_(job) {
  if (!job.options.deforms()) return;
  const Guidance& guidance = pair.guidance;
  const Grid grid = canonical(pair.fixed.grid);
  const bool is_rehearsal = job.device.is_rehearsing();
  labels_ = guidance.labels.get();
  if (guidance.incompressible_mask)
    constraints_.push_back(incompressible_term(is_rehearsal ? Volume() : mask_on(*guidance.incompressible_mask, grid)));
  if (guidance.landmarks) constraints_.push_back(landmark_term(*guidance.landmarks, grid));
  if (guidance.rigid_mask)
    constraints_.push_back(rigid_term(is_rehearsal ? Bodies() : find_bodies(mask_on(*guidance.rigid_mask, grid))));
}

void Guides::add_to(std::vector<Comparison>& data, std::span<const Level> levels) const {
  if (labels_ != nullptr) data.push_back(label_comparison(job_, *labels_, levels));
  for (const std::shared_ptr<const Constraint>& constraint : constraints_) {
    data.push_back({.term = constraint, .fixed_on = [constraint, &job = job_](const Level& level) {
                      return StoredImage{constraint->marks_on(job, level)};
                    }});
  }
}

void Guides::enforce(const Level& level, const Affine& alignment, StoredPlanes& field) const {
  for (const std::shared_ptr<const Constraint>& constraint : constraints_)
    constraint->enforce(job_, level, alignment, field);
}

}  // namespace voxflow
