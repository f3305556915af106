#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

namespace voxflow {

/// The mean, spread and range of the finite values that were added; all NaN while there are none.
class Moments {
 public:
  Moments() = default;
  explicit Moments(std::span<const double> values) {
    for (const double value : values) add(value);
  }

  void add(double value) {
    if (!std::isfinite(value)) return;
    // Sums around the first value keep their digits when the spread is small.
    if (count_++ == 0) first_ = least_ = greatest_ = value;
    sum_ += value - first_;
    squares_ += (value - first_) * (value - first_);
    least_ = std::min(least_, value);
    greatest_ = std::max(greatest_, value);
  }

  std::size_t count() const { return count_; }
  double mean() const { return first_ + sum_ / count_; }
  /// Of the values themselves, so divided by their number.
  double deviation() const { return std::sqrt(std::max((squares_ - sum_ * sum_ / count_) / count_, 0.0)); }
  double standardised(double value) const { return (value - mean()) / deviation(); }
  double least() const { return least_; }
  double greatest() const { return greatest_; }

 private:
  std::size_t count_ = 0;
  double first_ = NAN;
  double sum_ = 0;
  double squares_ = 0;
  double least_ = NAN;
  double greatest_ = NAN;
};

}  // namespace voxflow
