#pragma once

#include "device/device.h"

namespace voxflow {

/// weight·huber(size, corner). Mirrors Cost in cl/include/form_sum.cl.
struct HuberCost {
  float weight = 0;
  float corner = 1;
};

/// The sum of several data terms, linearised around a base, as a 3×3 quadratic form at each voxel. Its nine floats
/// are costly to move, so a residual waits to be added by the next term's kernel, and the last term's kernel writes
/// the form's proximal map in place of the form.
class QuadraticForm {
 public:
  /// Of the form, and of its proximal map.
  static constexpr int planes = 9;

  /// What a kernel that adds a term gets as its FORM_PARAMETERS, in this order.
  struct Addition {
    Planes base;
    HuberCost residual_cost;
    Planes residual;
    Planes earlier;
    Planes sums{};
    Planes maps{};
  };

  /// `terms` is how many will be added. Their weights hold the step size τ.
  QuadraticForm(Device& device, const Planes& base, int terms) : device_(device), base_(base), terms_left_(terms) {}

  /// Adds a term whose residual has the four planes that linearise() writes.
  void add_residual(const Planes& residual, const HuberCost& cost);
  /// For a term with a kernel of its own, which must then be launched.
  Addition next_term();

  /// Once all terms are added: the proximal step, solved once for all iterations.
  const Planes& proximal_map() const { return map_; }

 private:
  Addition take_addition(bool is_last);
  void accumulate(bool is_last);

  Device& device_;
  Planes base_;
  int terms_left_;
  Planes residual_;
  HuberCost residual_cost_;
  Planes sum_;
  Planes map_;
};

}  // namespace voxflow
