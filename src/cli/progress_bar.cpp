#include "cli/progress_bar.h"

#include <fmt/core.h>

#include <string>
#include <utility>

#include "cli/flags/common_flags.h"
#include "os/process.h"

namespace voxflow {

Observer ProgressBar::observer(bool is_quiet) {
  Observer observer{[this](const std::string& warning) {
    clear();
    print_warning(warning);
  }};
  if (!is_quiet && stderr_is_terminal()) observer.progress = [this](double fraction) { show(fraction); };
  return observer;
}

void ProgressBar::show(double fraction) {
  constexpr int width = 40;
  const std::string done(static_cast<std::size_t>(fraction * width), '#');
  tell("\r[{:<{}}] {:3.0f}%", done, width, 100 * fraction);
  is_shown_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(is_shown_, false)) write_to_stderr("\r\033[K");
}

}  // namespace voxflow
