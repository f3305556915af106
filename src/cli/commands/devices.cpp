#include <fmt/core.h>

#include <cstdlib>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "core/text/text.h"
#include "solver/options/presets.h"
#include "solver/self_test/warm_up.h"

namespace voxflow {
namespace {

void print_device(const DeviceInfo& device, bool is_default) {
  fmt::print("{}: {} ({}){}\n", device.number, device.name, device.kind(), is_default ? ", the default" : "");
  fmt::print("   {}, driver {}\n", device.platform, device.driver);
  fmt::print("   {} compute units at {} MHz; {} of memory, up to {} in one buffer\n", device.compute_units,
             device.clock_mhz, format_bytes(device.memory_bytes), format_bytes(device.largest_buffer_bytes));
  fmt::print("   a work-group may have {} work-items and {} of local memory\n", device.group_items,
             format_bytes(device.local_bytes));
}

/// OpenCL gives the limits of a work-group, not of a compute unit, which are at least as high.
std::string residency(const DeviceInfo& device, const KernelReport& kernel) {
  if (device.is_cpu) return "1 group at a time on a core";
  const std::size_t items = voxel_count(kernel.shape.group);
  std::pair<std::size_t, std::string> tightest{device.group_items / items, "work-items"};
  if (kernel.local_bytes > 0) tightest = std::min(tightest, {device.local_bytes / kernel.local_bytes, "local memory"});
  if (kernel.registers > 0 && device.registers > 0)
    tightest = std::min(tightest, {device.registers / (*kernel.registers * items), "registers"});
  return fmt::format("{} or more groups fit a compute unit, going by {}", tightest.first, tightest.second);
}

std::string register_use(const KernelReport& kernel) {
  if (!kernel.registers) return "the driver does not tell registers";
  const int spilled = kernel.spilled_bytes.value_or(0);
  return fmt::format("{} registers, {}", *kernel.registers,
                     spilled > 0 ? fmt::format("{} bytes spilled to slow memory", spilled) : "no spills");
}

void print_kernels(DeviceOptions options) {
  options.cache_kernels = false;
  Device device(options);
  warm_up(device, preset("auto"), {.warped = true, .jacobian = true, .energies = true});
  fmt::print("\nKernels of the default preset on {} (--kernels {}):\n", device.info().name,
             to_string(device.tuning().schedule));
  for (const KernelReport& kernel : device.kernels()) {
    const Size3& tile = kernel.shape.tile;
    fmt::print("{} {}\n   {} for {} work-items, {} of local memory; {}; {}\n", kernel.name, kernel.variant,
               device.tuning().schedule == Schedule::Rows
                   ? fmt::format("{}x{} rows in vectors of {}", tile[1], tile[2], kernel.shape.lanes)
                   : "tile " + to_string(tile),
               voxel_count(kernel.shape.group), format_bytes(kernel.local_bytes), residency(device.info(), kernel),
               register_use(kernel));
    if (!kernel.adjustment.empty()) fmt::print("   smaller than asked for, because there {}\n", kernel.adjustment);
  }
}

void run(const Arguments& arguments) {
  arguments.require_no_positional();
  // NVIDIA's build log is empty when its own cache has the kernel.
  if (arguments.has("kernels")) setenv("CUDA_CACHE_DISABLE", "1", 1);
  DeviceOptions options{.tile = tile_option(arguments)};
  if (arguments.has("device")) options.selector = arguments.text("device");
  const std::vector<DeviceInfo> devices = list_devices(print_warning, print_note);
  const int default_number = choose_device(devices, "auto").number;
  for (const DeviceInfo& device : devices) print_device(device, device.number == default_number);
  if (arguments.has("kernels")) print_kernels(options);
}

}  // namespace

Command devices_command() {
  return {"devices",
          "list the OpenCL devices and their limits",
          {"devices [options]",
           "Lists the OpenCL devices and their limits.",
           {{"Options",
             {{"kernels", "", "also builds the kernels, and shows what each needs"},
              {"device", "WHICH", "on this device, not the default one"},
              {"tile", "XxYxZ", "with tiles of this shape"}}}}},
          run};
}

}  // namespace voxflow
