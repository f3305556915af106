#pragma once

#include "solver/registration.h"

namespace voxflow {

/// Observes a solve whose result may not stand: its warnings wait until it does.
class HeldObserver {
 public:
  /// With a `standstill`, that is all the progress that is told, so that the observer may still cancel.
  explicit HeldObserver(const Observer& observer, std::optional<double> standstill = {})
      : warn_(observer.warn),
        held_{[this](const std::string& warning) { warnings_.push_back(warning); }, observer.progress} {
    if (observer.progress && standstill)
      held_.progress = [&observer, at = *standstill](double) { observer.progress(at); };
  }
  HeldObserver(const HeldObserver&) = delete;
  HeldObserver& operator=(const HeldObserver&) = delete;

  const Observer& held() const { return held_; }

  void release() const {
    for (const std::string& warning : warnings_) {
      if (warn_) warn_(warning);
    }
  }

 private:
  Warn warn_;
  std::vector<std::string> warnings_;
  Observer held_;
};

}  // namespace voxflow
