#include "solver/deform/level_solver.h"

#include <cmath>

#include "ops/basic/arithmetic.h"
#include "ops/data_term/linearise.h"
#include "ops/field/jacobian.h"
#include "ops/image/blur.h"

namespace voxflow {

LevelSolver::LevelSolver(const LevelTask& task)
    : device_(task.device),
      options_(task.options),
      level_(task.level),
      initial_field_(task.initial_field),
      planes_(task.planes),
      channels_(task.channels),
      to_moving_(level_.to_moving(task.alignment)),
      terms_{level_.spacing, options_.lambda * std::pow(options_.lambda_per_octave, level_.octave), options_.huber_tv,
             options_.huber_data, options_.tau} {
  restart();
}

void LevelSolver::restart() { clear_dual(device_, planes_.unknowns); }

void LevelSolver::warp_once() {
  split_off_base();
  iterate(device_, terms_, options_.iterations.at(level_.number), linearise_channels(), planes_.base, planes_.unknowns);
  take_step();
}

Energy LevelSolver::current_energy() {
  split_off_base();
  Energy total;
  for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
    linearise_channel(channel);
    const Energy own = energy(device_, terms_, planes_.base, planes_.data_term, planes_.spare_field);
    total = {total.data + channels_[channel].use.weight * own.data, own.smoothness};
  }
  return total;
}

void LevelSolver::warp_channel(std::size_t channel, const Planes& field, const Planes& warped) {
  warp(device_, initial_field_.after(device_, level_, field), level_.spacing, to_moving_, channels_[channel].moving,
       channels_[channel].fixed.mask, warped);
}

// Only the rough part of the field so far is penalised, so that large smooth motion is free.
void LevelSolver::split_off_base() {
  subtract_blurred(device_, planes_.field, options_.keep, {options_.keep_sigma, level_.spacing}, planes_.base,
                   planes_.spare_field, planes_.blur_scratch);
}

Muting LevelSolver::muting_of(std::size_t channel) const {
  if (options_.residual == Residual::AnyContrast) return Muting::AnyContrast;
  // Windows reach beyond a mask, where the volumes need not agree.
  return channels_[channel].use.looseness == Looseness::Context ? Muting::Unlike : Muting::None;
}

void LevelSolver::linearise_channel(std::size_t channel) {
  Planes fixed = channels_[channel].fixed.image;
  warp_channel(channel, planes_.field, planes_.warped);
  if (level_.trend > 0) {
    detrend(device_, fixed, planes_.warped, level_.in_voxels(level_.trend), planes_.detrended_fixed, planes_.trend,
            planes_.trend_scratch);
    fixed = planes_.detrended_fixed;
  }
  Planes coefficients;
  if (options_.residual != Residual::Raw) {
    coefficients = planes_.coefficients;
    local_moments(device_, fixed, planes_.warped, planes_.windows, planes_.moments, planes_.moment_scratch);
    local_coefficients(device_, planes_.moments, options_.eps, muting_of(channel), coefficients);
  }
  const Vec3 freedom = channels_[channel].use.weight > 0 ? level_.freedom : Vec3{};
  linearise(device_, fixed, planes_.warped, planes_.base, Mat3::diagonal(freedom) * level_.in_voxels(1),
            planes_.windows, coefficients, planes_.data_term);
}

const Planes& LevelSolver::linearise_channels() {
  for (std::size_t channel = 0; channel < channels_.size(); ++channel) {
    linearise_channel(channel);
    if (planes_.channel_sum)
      add_channel(device_, terms_, planes_.data_term, planes_.base, channels_[channel].use.weight, channel == 0,
                  planes_.channel_sum);
  }
  return planes_.channel_sum ? planes_.channel_sum : planes_.data_term;
}

void LevelSolver::take_step() {
  const Planes step = options_.step_sigma > 0 ? planes_.unknowns.spare_primal.first(3) : planes_.base;
  if (options_.step_sigma > 0) blur(device_, planes_.base, {options_.step_sigma, level_.spacing}, step, planes_.base);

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
