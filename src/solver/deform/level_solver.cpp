#include "solver/deform/level_solver.h"

#include <cmath>
#include <utility>

#include "ops/basic/arithmetic.h"
#include "ops/data_term/linearise.h"
#include "ops/field/jacobian.h"
#include "ops/image/blur.h"

namespace voxflow {

Planes LevelTask::warped(const Planes& by, MaskContext context) const {
  return warp(device, initial_field.after(device, level, by), level.spacing, to_moving, data[0].moving,
              data[0].fixed.mask, context);
}

Cells step_cells(const Options& options, const Level& level) {
  // Cells cost accuracy on coarse levels, and with the sharper evidence of features.
  const bool pools = level.number == 0 && options.features == 0;
  return {level.fixed.size, {options.step_sigma, level.spacing}, pools ? 2 : 1};
}

LevelSolver::LevelSolver(const LevelTask& task)
    : task_(task),
      device_(task.device),
      options_(task.options),
      level_(task.level),
      problem_{level_.spacing,    options_.lambda * std::pow(options_.lambda_per_octave, level_.octave),
               options_.huber_tv, options_.huber_data,
               options_.tau,      options_.tgv},
      cells_(step_cells(options_, level_)) {}

void LevelSolver::warp_once(Dual afterwards) {
  Planes step = solve_step(afterwards);
  if (options_.step_sigma > 0) {
    Planes smooth = device_.lease_like(step);
    blur(device_, std::move(step), cells_.gaussian, smooth);
    step = std::move(smooth);
  }
  if (!cells_.are_voxels()) step = spread(device_, step, cells_, level_.fixed.size);
  take_step(std::move(step));
}

Planes LevelSolver::solve_step(Dual afterwards) {
  StepProblem step{.data_term = {}, .base = penalised_part()};
  step.data_term = linearise_terms(step.base);
  if (!cells_.are_voxels()) step = pool(device_, problem_, step, cells_);
  TvL1 problem = problem_;
  for (const int axis : {1, 2}) problem.spacing[axis] *= cells_.stride[axis - 1];
  const int count = options_.iterations.at(level_.number);
  if (problem.tgv > 0) {
    iterate_tgv(device_, problem, count, step.data_term, step.base, tgv_);
    if (afterwards == Dual::Dropped) tgv_ = {};
  } else {
    iterate(device_, problem, count, step.data_term, step.base, dual_, afterwards);
  }
  return std::move(step.base);
}

Energy LevelSolver::current_energy() const {
  const Planes base = penalised_part();
  Energy total = energy(device_, problem_, base, zeros(device_, base.size(), data_term_planes, base.format));
  for_each_term(base, [&](const DataTerm& term, const TermInput& input) { total.data += term.energy(input); });
  return total;
}

// Only the rough part of the field so far is penalised, so that large smooth motion is free.
Planes LevelSolver::penalised_part() const {
  return subtract_blurred(device_, task_.field, options_.keep, {options_.keep_sigma, level_.spacing}, task_.format);
}

void LevelSolver::for_each_term(const Planes& base,
                                const std::function<void(const DataTerm&, const TermInput&)>& visit) const {
  const Planes field = task_.initial_field.after(device_, level_, task_.field);
  for (const auto& [term, fixed, moving] : task_.data)
    visit(*term, {device_, level_, problem_, fixed, moving, task_.to_moving, field, base});
}

Planes LevelSolver::linearise_terms(const Planes& base) const {
  Planes linearised;
  if (task_.data.size() == 1) {
    for_each_term(base, [&](const DataTerm& term, const TermInput& input) { linearised = term.linearise(input); });
    return linearised;
  }
  QuadraticForm form(device_, base, static_cast<int>(task_.data.size()));
  for_each_term(base, [&](const DataTerm& term, const TermInput& input) { term.add_to(input, form); });
  return form.proximal_map();
}

void LevelSolver::take_step(Planes step) const {
  Planes field = device_.lease_like(task_.field);
  Planes spare = task_.field;
  const double cap = options_.cap > 0 ? options_.cap : INFINITY;
  if (options_.update == Update::Compose) {
    compose(device_, step, cap, spare, level_.spacing, field);
  } else {
    add_step(device_, step, cap, spare, field);
  }
  step = {};
  if (options_.field_sigma > 0) {
    blur(device_, field, {options_.field_sigma, level_.spacing}, spare);
    std::swap(field, spare);
  }
  for (int guard = 0; guard < options_.guards; ++guard) {
    const Planes determinants = device_.lease(field.size(), 1);
    jacobian(device_, field, Mat3::diagonal(level_.spacing), Determinant::Least, determinants, spare);
    unfold(device_, field, level_.spacing, determinants, options_.guard_jacobian, spare);
    std::swap(field, spare);
  }
  if (field.buffer.handle != task_.field.buffer.handle) device_.copy(field.buffer, task_.field.buffer, field.bytes());
}

}  // namespace voxflow
