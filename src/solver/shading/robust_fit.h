#pragma once

#include <span>
#include <vector>

namespace voxflow {

struct RobustFit {
  std::vector<double> coefficients;
  double noise = 0;  ///< The root mean square that independent errors of the values leave in the fitted ones.
};

/// The coefficients c for which each row·c comes close to its value, with little weight on outliers. The rows lie one
/// after the other, and their entries are of about 1. What they leave open is 0.
RobustFit robust_fit(std::span<const double> rows, std::span<const double> values);

}  // namespace voxflow
