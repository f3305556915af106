// voxflow._core: what voxflow/_core.pyi describes.
#include <nanobind/nanobind.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "core/stopwatch.h"
#include "core/text/text.h"
#include "core/version.h"
#include "python/arrays.h"
#include "runtime/warm_jobs.h"
#include "solver/options/option_table.h"

namespace voxflow {
namespace {

using OptionalArray = std::optional<PlacedArray>;
using ChannelArrays = std::tuple<PlacedArray, PlacedArray, double>;
using Start = std::variant<std::monostate, MatrixRows, PlacedArray>;
using DeviceWords = std::pair<std::string, std::optional<std::string>>;

DeviceOptions request_for(const DeviceWords& words) {
  const auto& [selector, max_memory] = words;
  if (!max_memory) return {selector};
  const std::optional<std::size_t> bytes = parse_bytes(*max_memory);
  if (!bytes) throw UsageError("max_memory is '" + *max_memory + "', but must be a size such as 500M or 4G");
  return {.selector = selector, .max_memory = bytes};
}

template <typename Work>
auto without_gil(Work work) {
  const nb::gil_scoped_release released;
  return work();
}

/// Lets Ctrl-C end a job. Only now and then, because a busy thread keeps the GIL for milliseconds.
std::function<void(double)> signal_poll() {
  return [since_last = Stopwatch()](double) mutable {
    if (since_last.seconds() < 0.1) return;
    const nb::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    since_last.lap();
  };
}

nb::tuple register_arrays(const PlacedArray& fixed, const PlacedArray& moving, const OptionalArray& fixed_mask,
                          const OptionalArray& moving_mask, const std::vector<ChannelArrays>& channels,
                          const Start& start, bool wants_inverse, const NamedSettings& settings,
                          const DeviceWords& device) {
  const auto [found, report] = without_gil([&] {
    Pair pair{volume_in(fixed), volume_in(moving)};
    if (fixed_mask) pair.fixed_mask = volume_in(*fixed_mask);
    if (moving_mask) pair.moving_mask = volume_in(*moving_mask);
    for (const auto& [other_fixed, other_moving, weight] : channels)
      pair.further_channels.push_back({volume_in(other_fixed), volume_in(other_moving), weight});
    if (const auto* rows = std::get_if<MatrixRows>(&start)) pair.start = affine_in(*rows);
    if (const auto* field = std::get_if<PlacedArray>(&start)) pair.start = field_in(*field);
    return register_in_memory(request_for(device), pair, settings, {.inverse = wants_inverse}, signal_poll());
  });
  return nb::make_tuple(to_numpy(found.field), found.inverse ? nb::cast(to_numpy(*found.inverse)) : nb::none(),
                        to_json(report));
}

nb::tuple warp_array(const PlacedArray& image, const PlacedArray& field, const std::string& interpolation,
                     std::optional<double> fill, bool as_float, const DeviceWords& device) {
  ApplyOptions options{.interpolation = interpolation_named(interpolation), .fill = fill};
  if (as_float) options.type = PixelType::float32;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  const Image warped = without_gil([&] {
    return warp_in_memory(
        request_for(device), {image_in(image), std::get<0>(image)}, field_in(field), options,
        [&](const std::string& warning) { warnings.push_back(warning); },
        [&](const std::string& note) { notes.push_back(note); });
  });
  return nb::make_tuple(to_numpy(warped), warnings, notes);
}

NumpyArray jacobian_array(const PlacedArray& field, const DeviceWords& device) {
  return to_numpy(without_gil([&] { return jacobian_in_memory(request_for(device), field_in(field)); }));
}

std::map<std::string, std::string> option_help() {
  std::map<std::string, std::string> help;
  for (const OptionSpec& spec : option_table()) help[spec.name] = spec.help + " (" + spec.allowed + ")";
  return help;
}

template <typename Error>
void add_error(nb::module_& module, const char* name, PyObject* base) {
  nb::exception<Error>(module, name, base).attr("__module__") = "voxflow";
}

}  // namespace
}  // namespace voxflow

NB_MODULE(_core, module) {
  using namespace voxflow;
  users_spelling = Spelling::Keywords;
  add_error<UsageError>(module, "UsageError", PyExc_ValueError);
  add_error<DataError>(module, "DataError", PyExc_ValueError);
  add_error<DeviceError>(module, "DeviceError", PyExc_RuntimeError);
  module.attr("version") = std::string(version());
  module.def("option_help", option_help);
  module.def("register", register_arrays, nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
             nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  module.def("warp", warp_array);
  module.def("jacobian", jacobian_array);
}
