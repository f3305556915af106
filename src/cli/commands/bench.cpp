#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/solver_flags.h"
#include "jobs/benchmark.h"
#include "report/tables.h"

namespace voxflow {
namespace {

void run_bench(const Arguments& arguments) {
  arguments.require_no_positional();
  const BenchReport report =
      run_benchmark(device_options(arguments), solver_settings(arguments, "motion").options(),
                    arguments.whole_number("size", 8, 1200), arguments.whole_number("repeats", 1, 1000).value_or(5));
  fmt::print("{}", arguments.has("json") ? to_json(report) : bench_table(report));
}

}  // namespace

Command bench_command() {
  return {"bench",
          "time a fixed workload on a device",
          {"bench [options]",
           "Registers a synthetic cube with texture everywhere, and reports times, bandwidth and memory.",
           {{"Options",
             {{"size", "N", "voxels along each side; the default is 256 on a GPU and 128 elsewhere"},
              {"repeats", "N", "registrations, of which the median counts; the default is 5"},
              {"json", "", "prints JSON, not a table"}}},
            {"Workload", preset_flags("motion")},
            solver_flags(),
            device_flags()},
           "  voxflow bench\n  voxflow bench --tile 8x8x8 --json\n"},
          run_bench};
}

}  // namespace voxflow
