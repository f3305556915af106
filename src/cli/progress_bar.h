#pragma once

#include "solver/registration.h"

namespace voxflow {

/// A bar on the last line of stderr, which it leaves empty at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Prints warnings above the bar, and moves the bar if stderr is a terminal.
  Observer observer(bool is_quiet);
  /// Makes room for another message.
  void clear();

 private:
  void show(double fraction);

  bool is_shown_ = false;
};

}  // namespace voxflow
