#include "solver/level_solver.h"

#include <cmath>

#include "ops/arithmetic.h"
#include "ops/blur.h"
#include "ops/jacobian.h"
#include "ops/linearise.h"

namespace voxflow {

LevelSolver::LevelSolver(Device& device, const Options& options, const Level& level, LevelPlanes planes,
                         MaskedImage fixed, MaskedImage moving, const Affine& alignment)
    : device_(device),
      options_(options),
      level_(level),
      planes_(std::move(planes)),
      fixed_(std::move(fixed)),
      moving_(std::move(moving)),
      to_moving_(level.to_moving(alignment)),
      problem_{level.spacing, options.lambda * std::pow(options.lambda_per_octave, level.octave), options.huber_tv,
               options.huber_data, options.tau} {
  device_.zero(planes_.unknowns.dual.buffer, planes_.unknowns.dual.bytes());
}

void LevelSolver::warp_once() {
  split_off_base();
  linearise_data_term();
  find_step();
  take_step();
}

Energy LevelSolver::current_energy() {
  split_off_base();
  linearise_data_term();
  return energy(device_, problem_, planes_.base, planes_.data_term, planes_.spare_field);
}

// Only the rough part of the field so far is penalised, so that large smooth motion is free.
void LevelSolver::split_off_base() {
  subtract_blurred(device_, planes_.field, options_.keep, {options_.keep_sigma, level_.spacing}, planes_.base,
                   planes_.spare_field, planes_.blur_scratch);
}

void LevelSolver::linearise_data_term() {
  warp(device_, planes_.field, level_.spacing, to_moving_, moving_, fixed_.mask, planes_.warped);
  const bool is_local = options_.residual != Residual::Raw;
  if (is_local) {
    local_moments(device_, fixed_.image, planes_.warped, planes_.windows, planes_.moments, planes_.moment_scratch);
    local_coefficients(device_, planes_.moments, options_.eps, options_.residual == Residual::AnyContrast,
                       planes_.coefficients);
  }
  linearise(device_, fixed_.image, planes_.warped, planes_.base, level_.in_voxels(1), planes_.windows,
            is_local ? planes_.coefficients : Planes{}, planes_.data_term);
}

void LevelSolver::find_step() {
  iterate(device_, problem_, options_.iterations.at(level_.number), planes_.data_term, planes_.base, planes_.unknowns);
  planes_.spare_field = planes_.unknowns.spare_dual.like(planes_.spare_field);
  planes_.warped = planes_.unknowns.spare_dual.like(planes_.warped);
}

void LevelSolver::take_step() {
  Planes step = planes_.unknowns.primal;
  if (options_.step_sigma > 0) {
    blur(device_, step, {options_.step_sigma, level_.spacing}, planes_.unknowns.spare_primal, step);
    step = planes_.unknowns.spare_primal;
  }

  Planes field = planes_.spare_field;
  Planes spare = planes_.field;
  const double cap = options_.cap > 0 ? options_.cap : INFINITY;
  if (options_.update == Update::Compose) {
    compose(device_, step, cap, spare, level_.spacing, field);
  } else {
    add_step(device_, step, cap, spare, field);
  }
  if (options_.field_sigma > 0) {
    blur(device_, field, {options_.field_sigma, level_.spacing}, spare, field);
    std::swap(field, spare);
  }
  for (int guard = 0; guard < options_.guards; ++guard) {
    jacobian(device_, field, Mat3::diagonal(level_.spacing), Determinant::Least, planes_.determinants);
    unfold(device_, field, level_.spacing, planes_.determinants, options_.guard_jacobian, spare);
    std::swap(field, spare);
  }
  if (field.buffer.handle != planes_.field.buffer.handle)
    device_.copy(field.buffer, planes_.field.buffer, field.bytes());
}

}  // namespace voxflow
