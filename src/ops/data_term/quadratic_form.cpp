#include "ops/data_term/quadratic_form.h"

#include <utility>

namespace voxflow {

void QuadraticForm::add_residual(const Planes& residual, const HuberCost& cost) {
  if (residual_) accumulate(false);
  residual_ = residual;
  residual_cost_ = cost;
  if (--terms_left_ == 0) accumulate(true);
}

QuadraticForm::Addition QuadraticForm::next_term() { return take_addition(--terms_left_ == 0); }

QuadraticForm::Addition QuadraticForm::take_addition(bool is_last) {
  Addition addition{base_, std::exchange(residual_cost_, {}), std::exchange(residual_, {}), std::exchange(sum_, {})};
  if (is_last) {
    addition.maps = map_ = device_.lease(base_.size(), planes, base_.format);
  } else {
    addition.sums = sum_ = addition.earlier ? addition.earlier : device_.lease(base_.size(), planes);
  }
  return addition;
}

void QuadraticForm::accumulate(bool is_last) {
  const auto [base, cost, residual, earlier, sums, maps] = take_addition(is_last);
  device_.launch({"accumulate", {{"STATE", base.format}}}, base.size(),
                 {base.layout, base, cost, residual, earlier, sums, maps});
}

}  // namespace voxflow
