#pragma once

namespace voxflow {

/// A bar on the last line of stderr, which it leaves empty at the end.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Whether stderr is a terminal.
  static bool is_useful();

  void show(double fraction);
  /// Makes room for another message.
  void clear();

 private:
  bool is_shown_ = false;
};

}  // namespace voxflow
