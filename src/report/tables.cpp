#include "report/tables.h"

#include <fmt/core.h>

#include "core/text/spelling.h"

namespace voxflow {

std::string energy_table(const std::vector<WarpEnergy>& energies) {
  std::string table =
      fmt::format("{:>5} {:>5} {:>12} {:>12} {:>12}\n", "level", "warp", "energy", "data", "smoothness");
  for (const auto& [level, warp, data, smoothness] : energies) {
    table += fmt::format("{:5} {:5} {:12.6f} {:12.6f} {:12.6f}\n", level, warp, data + smoothness, data, smoothness);
  }
  return table;
}

std::string profile_table(const std::vector<KernelTime>& times, double copy_bytes_per_second) {
  KernelTime total{"all"};
  std::string table = fmt::format("{:<16} {:>6} {:>10} {:>10}   share of the copy bandwidth, {:.0f} GB/s\n", "kernel",
                                  "calls", "ms", "MB", copy_bytes_per_second / 1e9);
  const auto add_row = [&](const KernelTime& time) {
    table += fmt::format("{:<16} {:6} {:10.3f} {:10.1f} {:6.0f}%\n", time.name, time.calls, 1e3 * time.seconds,
                         time.bytes / 1e6, 100 * time.bytes / time.seconds / copy_bytes_per_second);
  };
  for (const KernelTime& time : times) {
    add_row(time);
    total = {total.name, total.calls + time.calls, total.seconds + time.seconds, total.bytes + time.bytes};
  }
  add_row(total);
  return table;
}

std::string bench_table(const BenchReport& report) {
  const Summary& summary = report.summary;
  return fmt::format(
      "{} ({}), {}, {} storage\npreset {} on {}^3 voxels\n"
      "solve            {:.1f} ms\n"
      "inner iteration  {:.3g} G voxels/s, or {:.1f} for each TB/s of copy bandwidth\n"
      "device memory    {:.1f} bytes for each voxel\n\n{}",
      report.device.name, report.device.kind, setting("kernels", report.device.kernels),
      summary.half_storage ? "half" : "float", report.preset, summary.levels.back()[0], 1e3 * summary.seconds.solve,
      report.voxel_iterations_per_second / 1e9, report.iteration_efficiency(),
      static_cast<double>(summary.peak_device_bytes) / report.voxels(),
      profile_table(report.profile, report.copy_bytes_per_second));
}

}  // namespace voxflow
