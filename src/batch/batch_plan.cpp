#include "batch/batch_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "batch/batch_rows.h"
#include "file_jobs/job_plan.h"
#include "runtime/device_pool.h"

namespace voxflow {

std::string dry_run(const BatchJob& job, const Warn& warn) {
  const BatchRows rows(job, warn);
  rows.require_room_for_results();
  const std::vector<DeviceInfo> devices = choose_devices(list_devices(), job.device.selector);
  DeviceOptions first = job.device;
  first.selector = std::to_string(devices[0].number);
  Device device(first);
  const std::vector<std::size_t> due = rows.due();
  MemoryPlan most;
  std::size_t errors = 0;
  for (const std::size_t number : due) {
    const ManifestRow& row = rows.manifest().rows[number];
    const Warn warn_of_row = [&](const std::string& warning) { warn(row.name + ": " + warning); };
    try {
      if (!row.fault.empty()) throw DataError(row.fault);
      rows.folder_of(row).require_room();
      const MemoryPlan own = plan_job(device, row.pair, warn_of_row);
      most = {std::max(most.whole_device_bytes, own.whole_device_bytes), most.in_blocks || own.in_blocks,
              std::max(most.device_bytes, own.device_bytes), std::max(most.host_bytes, own.host_bytes)};
    } catch (const std::runtime_error& error) {
      warn_of_row(error.what());
      ++errors;
    }
  }
  if (errors > 0) throw DataError(fmt::format("{} of the {} rows to do cannot run", errors, due.size()));
  most.host_bytes = std::min(most.host_bytes * std::min(rows_at_once(job, devices), due.size()),
                             job.large.max_host_memory.value_or(SIZE_MAX));
  return fmt::format("rows to do: {}\nrows done before: {}\n", due.size(), rows.shard().size() - due.size()) +
         plan_text(devices[0], most);
}

}  // namespace voxflow
