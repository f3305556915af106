#include "solver/pyramid/shared_range.h"

#include <algorithm>

namespace voxflow {
namespace {

double middle_of(double a, double b, double c) { return std::clamp(c, std::min(a, b), std::max(a, b)); }

}  // namespace

void take_moving_range(Survey& fixed, Survey& moving) {
  if (fixed.is_blank() || moving.is_blank()) return;
  fixed.low = moving.low;
  fixed.high = moving.high;
}

void share_range(Survey& fixed, Survey& moving) {
  if (fixed.is_blank() || moving.is_blank()) return;
  const double whole = static_cast<double>(moving.high - moving.low) / (fixed.high - fixed.low);
  const auto ratio = [&](double in_moving, double in_fixed) {
    return in_moving > 0 && in_fixed > 0 ? in_moving / in_fixed : whole;
  };
  // moving = gain·fixed + offset. Of three guesses at each, what only one volume shows can spoil only one.
  const double gain = middle_of(1, ratio(moving.median - moving.low, fixed.median - fixed.low),
                                ratio(moving.high - moving.median, fixed.high - fixed.median));
  const double offset =
      middle_of(moving.low - gain * fixed.low, moving.median - gain * fixed.median, moving.high - gain * fixed.high);
  const double low = std::max<double>(fixed.low, (moving.low - offset) / gain);
  const double high = std::min<double>(fixed.high, (moving.high - offset) / gain);
  if (static_cast<float>(low) >= static_cast<float>(high)) return;
  fixed.low = static_cast<float>(low);
  fixed.high = static_cast<float>(high);
  moving.low = static_cast<float>(gain * low + offset);
  moving.high = static_cast<float>(gain * high + offset);
}

}  // namespace voxflow
