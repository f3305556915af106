#include "cli/flags/device_flags.h"

#include "cli/flags/common_flags.h"
#include "core/error.h"
#include "core/text/text.h"

namespace voxflow {

FlagGroup device_flags() {
  return {
      "Device options",
      {{"device", "WHICH",
        "gpu, cpu, a number from 'voxflow devices', or part of a name; the default is the best GPU, or else the CPU"},
       {"max-memory", "SIZE", "the most device memory to use, such as 4G; a larger job goes in blocks"},
       {"kernels", "KIND",
        "auto, tiles (in __local memory), direct (through a GPU's caches), fused (fewest passes over memory) or rows "
        "(CPU vectors)"},
       {"tuning", "FILE", "kernel shapes that 'voxflow tune -o' wrote, in place of the stored ones"},
       {"tile", "XxYxZ",
        "the voxels of one work-group, in powers of two, such as 8x8x8; alone, it implies --kernels tiles"}}};
}

DeviceOptions device_options(const Arguments& arguments) {
  DeviceOptions options{.warn = print_warning};
  if (arguments.has("device")) options.selector = arguments.text("device");
  options.max_memory = arguments.parsed("max-memory", "a size such as 500M or 4G", parse_bytes);
  if (arguments.text("kernels") != "auto")
    options.schedule = arguments.parsed("kernels", "one of auto, tiles, direct, fused, rows", parse_schedule);
  options.tuning_file = arguments.text("tuning");
  options.tile = tile_option(arguments);
  if (arguments.has("tuning") && (options.schedule || options.tile))
    throw UsageError("--tuning takes the place of --kernels and --tile; give only one");
  return options;
}

std::optional<Size3> tile_option(const Arguments& arguments) {
  return arguments.parsed("tile", "three powers of two such as 8x8x8, up to 256x64x64", parse_tile);
}

FlagGroup large_volume_flags() {
  return {"Large volumes",
          {{"dry-run", "", "prints the device and host memory that the job will need, and writes nothing"},
           {"field-spacing", "MM", "writes fields and their inverses on a coarser grid of about this spacing"},
           {"max-host-memory", "SIZE", "refuses at once a job that would need more of the host's memory"}}};
}

LargeVolumeOptions large_volume_options(const Arguments& arguments) {
  return {arguments.parsed("field-spacing", "a positive number",
                           [](const std::string& text) { return parse_within(text, 1e-9, 1e9); }),
          arguments.parsed("max-host-memory", "a size such as 500M or 4G", parse_bytes)};
}

}  // namespace voxflow
