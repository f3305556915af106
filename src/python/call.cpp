#include "python/call.h"

#include "core/stopwatch.h"
#include "core/text/text.h"
#include "runtime/warm_jobs.h"

namespace voxflow {
namespace {

DeviceOptions device_of(nb::handle call) {
  DeviceOptions options{attribute<std::string>(call, "device")};
  const auto max_memory = attribute<std::optional<std::string>>(call, "max_memory");
  if (!max_memory) return options;
  options.max_memory = parse_bytes(*max_memory);
  if (options.max_memory) return options;
  throw UsageError("max_memory is '" + *max_memory + "', but must be a size such as 500M or 4G");
}

Warn appending_to(nb::handle call, const char* list) {
  return [call, list](const std::string& message) {
    const nb::gil_scoped_acquire acquired;
    call.attr(list).attr("append")(text_out(message));
  };
}

/// Only now and then, because a busy thread keeps the GIL for milliseconds.
std::function<void(double)> progress_of(nb::handle call) {
  return [call, since_last = Stopwatch()](double share) mutable {
    if (share < 1 && since_last.seconds() < 0.1) return;
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (const nb::object shown = call.attr("progress"); !shown.is_none()) shown(share);
    since_last.lap();
  };
}

}  // namespace

Call::Call(nb::handle call)
    : device(device_of(call)),
      warn(appending_to(call, "warnings")),
      note(appending_to(call, "notes")),
      progress(progress_of(call)) {
  device.warn = warn;
}

void Call::on_device(const std::function<void(Device&)>& work, const DeviceTest& tested) const {
  without_gil([&] { with_warm_device(device, tested, work); });
}

}  // namespace voxflow
