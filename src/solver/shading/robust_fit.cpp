#include "solver/shading/robust_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numerics/normal_equations.h"
#include "core/numerics/percentile.h"

namespace voxflow {
namespace {

std::vector<double> weighted_fit(std::span<const double> rows, std::span<const double> values,
                                 const std::vector<double>& weights) {
  const std::size_t size = rows.size() / values.size();
  std::vector system(size, std::vector<double>(size + 1));
  const double ridge = 1e-6 * std::accumulate(weights.begin(), weights.end(), 0.0);
  for (std::size_t i = 0; i < size; ++i) system[i][i] = ridge;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::span row = rows.subspan(at * size, size);
    for (std::size_t i = 0; i < size; ++i) {
      const double weighted = weights[at] * row[i];
      for (std::size_t j = i; j < size; ++j) system[i][j] += weighted * row[j];
      system[i][size] += weighted * values[at];
    }
  }
  return solve_normal_equations(std::move(system));
}

}  // namespace

// Iteratively reweighted least squares, with Cauchy's weights at three times the median miss.
RobustFit robust_fit(std::span<const double> rows, std::span<const double> values) {
  constexpr int reweightings = 4;
  std::vector<double> weights(values.size());
  std::vector<double> coefficients(rows.size() / values.size());
  double median_miss = 0;
  for (int round = 0; round < reweightings; ++round) {
    std::vector<double> misses(values.size());
    for (std::size_t at = 0; at < values.size(); ++at) {
      const std::span row = rows.subspan(at * coefficients.size(), coefficients.size());
      misses[at] = std::abs(std::inner_product(row.begin(), row.end(), coefficients.begin(), -values[at]));
    }
    std::vector<double> ordered = misses;
    median_miss = percentile_of(ordered, 50);
    const double scale = std::max(3 * median_miss, 1e-9);
    for (std::size_t at = 0; at < values.size(); ++at) weights[at] = 1 / (1 + std::pow(misses[at] / scale, 2));
    coefficients = weighted_fit(rows, values, weights);
  }
  const double share_fitted = static_cast<double>(coefficients.size()) / static_cast<double>(values.size());
  constexpr double deviations_in_median = 0.6745;
  return {coefficients, median_miss / deviations_in_median * std::sqrt(share_fitted)};
}

}  // namespace voxflow
