#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/solver_flags.h"
#include "device/tuning_file.h"
#include "io/image/write.h"
#include "jobs/benchmark.h"
#include "jobs/tuner.h"

namespace voxflow {
namespace {

std::filesystem::path default_tuning_file(const DeviceInfo& device) {
  std::filesystem::path file = stored_tuning_file(device);
  if (file.empty()) throw UsageError("there is no home folder to store the tuning in; give -o FILE");
  std::error_code reported_by_outputs;
  std::filesystem::create_directories(file.parent_path(), reported_by_outputs);
  return file;
}

void run_tune(const Arguments& arguments) {
  arguments.require_no_positional();
  const Options options = solver_settings(arguments, "motion").options();
  const std::optional<int> side = arguments.whole_number("size", 8, 1200);
  const DeviceInfo device = choose_device(list_devices(), device_options(arguments).selector);
  const std::filesystem::path file =
      arguments.has("output") ? std::filesystem::path(arguments.text("output")) : default_tuning_file(device);
  Outputs outputs({file}, {});
  tell("Tuning {}\n", device.name);
  const Tuning best = find_best_tuning(device, tuning_candidates(device), options, side.value_or(workload_side(device)),
                                       [](const std::string& line) { tell("  {}\n", line); });
  write_text(outputs, file, to_json(best, device));
  outputs.commit();
  tell("Stored the fastest shapes of --kernels {} in {}\n", to_string(best.schedule), file.string());
}

}  // namespace

Command tune_command() {
  return {"tune",
          "find and store the fastest kernel shapes for a device",
          {"tune [options]",
           "Times kernel variants and tile shapes, and stores the fastest that give the right result.\nLater runs on "
           "the same kind of device use them.",
           {{"Options",
             {{"output,o", "FILE", "writes here, for --tuning FILE, and leaves the stored tuning alone"},
              {"device", "WHICH", "tunes this device, not the default one"},
              {"size", "N", "voxels along each side of the workload; the default is 256 on a GPU and 128 elsewhere"},
              {"preset", "NAME", "the workload's preset"},
              {"precision", "KIND", "the workload's precision; it is not stored"}}}}},
          run_tune};
}

}  // namespace voxflow
