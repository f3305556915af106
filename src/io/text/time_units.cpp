#include "io/text/time_units.h"

#include <fmt/core.h>

#include <map>
#include <string>

#include "io/text/text.h"

namespace voxflow {

double seconds_per(std::string_view unit) {
  static const std::map<std::string, double> units{{"ps", 1e-12},   {"psec", 1e-12},       {"picosecond", 1e-12},
                                                   {"ns", 1e-9},    {"nsec", 1e-9},        {"nanosecond", 1e-9},
                                                   {"us", 1e-6},    {"µs", 1e-6},          {"μs", 1e-6},
                                                   {"\xb5s", 1e-6}, {"usec", 1e-6},        {"µsec", 1e-6},
                                                   {"μsec", 1e-6},  {"microsecond", 1e-6}, {"ms", 1e-3},
                                                   {"msec", 1e-3},  {"millisecond", 1e-3}, {"s", 1},
                                                   {"sec", 1},      {"second", 1},         {"min", 60},
                                                   {"minute", 60},  {"h", 3600},           {"hr", 3600},
                                                   {"hour", 3600},  {"d", 86400},          {"day", 86400},
                                                   {"wk", 604800},  {"week", 604800}};
  std::string name = lowered(std::string(trimmed(unit)));
  if (!units.contains(name) && name.size() > 2 && name.ends_with('s')) name.pop_back();
  const auto found = units.find(name);
  return found == units.end() ? 0 : found->second;
}

double time_step_in_seconds(double step, std::string_view unit, const Warn& warn) {
  const double seconds = trimmed(unit).empty() ? 1 : seconds_per(unit);
  if (seconds == 0 && step != 0)
    warn(fmt::format("its time step is left out, as \"{:.80}\" is no known unit of time", unit));
  return step * seconds;
}

}  // namespace voxflow
