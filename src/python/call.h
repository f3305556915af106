#pragma once

#include "device/device.h"
#include "python/values.h"
#include "runtime/tested_device.h"

namespace voxflow {

/// The `Call` of voxflow/_calls.py: where a job runs, and who hears of it. Its functions take the GIL by themselves.
struct Call {
  explicit Call(nb::handle call);

  /// Runs `work` while other Python threads go on.
  template <typename Work>
  static auto without_gil(Work work) {
    const nb::gil_scoped_release released;
    return work();
  }

  /// Likewise, on the warm device.
  void on_device(const std::function<void(Device&)>& work, const DeviceTest& tested) const;

  DeviceOptions device;
  Warn warn;
  Warn note;
  /// Also lets Ctrl-C end the job, by throwing.
  std::function<void(double)> progress;
};

/// The choice of that name. Throws a UsageError that lists the names if there is none.
template <typename Parse, typename Names>
auto chosen(const char* keyword, const std::string& name, Parse parse, const Names& names) {
  if (const auto found = parse(name)) return *found;
  std::string list;
  for (const std::string_view each : names) list.append(list.empty() ? "" : ", ").append(each);
  throw UsageError(std::string(keyword) + " is '" + name + "', but must be one of " + list);
}

/// Adds a function to the module. Unlike nanobind's default, any of its arguments may be None.
template <typename Result, typename... Arguments>
void define(nb::module_& module, const char* name, Result (*function)(Arguments...)) {
  module.def(name, function, (static_cast<void>(sizeof(Arguments)), nb::arg().none())...);
}

void define_files(nb::module_& module);
void define_fields(nb::module_& module);
void define_registrations(nb::module_& module);
void define_templates(nb::module_& module);

}  // namespace voxflow
