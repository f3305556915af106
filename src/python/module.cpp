// voxflow._core: what voxflow/_core.pyi describes.
#include "core/text/spelling.h"
#include "core/version.h"
#include "os/helper_process.h"
#include "python/call.h"
#include "runtime/warm_jobs.h"
#include "solver/options/option_table.h"

namespace voxflow {
namespace {

std::map<std::string, std::string> option_help() {
  std::map<std::string, std::string> help;
  for (const OptionSpec& spec : option_table()) help[spec.name] = spec.help + " (" + spec.allowed + ")";
  return help;
}

nb::list device_rows(nb::handle /*call*/) {
  std::vector<DeviceInfo> devices;
  Call::without_gil([&] { with_driver([&] { devices = list_devices(); }); });
  const int usual = choose_device(devices, "auto").number;
  MeasureTable table{{"number", "name", "kind", "is_default", "platform", "driver", "compute_units", "memory_bytes"}};
  for (const DeviceInfo& device : devices) {
    table.rows.push_back({std::int64_t{device.number}, device.name, device.kind(), device.number == usual,
                          device.platform, device.driver, std::int64_t{device.compute_units},
                          static_cast<std::int64_t>(device.memory_bytes)});
  }
  return table_out(table);
}

template <typename Error>
void add_error(nb::module_& module, const char* name, PyObject* base) {
  const nb::exception<Error> type(module, name, base);
  type.attr("__module__") = "voxflow";
  // nanobind's own translation takes only UTF-8, and a message may name a file.
  const auto translate = [](const std::exception_ptr& thrown, void* python_type) {
    try {
      std::rethrow_exception(thrown);
    } catch (const Error& error) {
      PyErr_SetObject(static_cast<PyObject*>(python_type), text_out(error.what()).ptr());
    }
  };
  nb::register_exception_translator(translate, type.ptr());
}

}  // namespace
}  // namespace voxflow

NB_MODULE(_core, module) {
  using namespace voxflow;
  // A daemon thread keeps its results at the exit, which nanobind would report as a leak.
  nb::set_leak_warnings(false);
  users_spelling = Spelling::Keywords;
  add_error<UsageError>(module, "UsageError", PyExc_ValueError);
  add_error<DataError>(module, "DataError", PyExc_ValueError);
  add_error<DeviceError>(module, "DeviceError", PyExc_RuntimeError);
  module.attr("version") = std::string(version());
  module.def("set_helper_program", set_helper_program);
  module.def("option_help", option_help);
  module.def("devices", device_rows);
  define_files(module);
  define_fields(module);
  define_registrations(module);
  define_templates(module);
}
