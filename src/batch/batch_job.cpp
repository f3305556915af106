#include "batch/batch_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <future>

#include "batch/batch_rows.h"
#include "batch/batch_truth.h"
#include "file_jobs/job_plan.h"
#include "io/files/claimed_folder.h"
#include "io/files/input_watch.h"
#include "io/image/write.h"
#include "report/batch_results.h"
#include "runtime/device_pool.h"
#include "runtime/host_allowance.h"

namespace voxflow {
namespace {

RowRecord record_of_run(RunReport report, std::map<std::string, double> measures,
                        const std::vector<std::string>& warnings) {
  const Summary& summary = report.summary;
  measures.insert({{"similarity_before", summary.similarity_before},
                   {"similarity_after", summary.similarity_after},
                   {"jacobian_min", summary.least_jacobian},
                   {"jacobian_max", summary.greatest_jacobian},
                   {"folded_voxels", summary.folded_voxels}});
  std::erase_if(measures, [](const auto& measure) { return !std::isfinite(measure.second); });
  report.warnings = warnings;
  const Verdict verdict = judge_run(report);
  RowRecord record{.grade = verdict.grade, .measures = measures};
  if (verdict.grade != Grade::Good) record.messages = verdict.reasons;
  record.messages.insert(record.messages.end(), warnings.begin(), warnings.end());
  return record;
}

/// As the job says, or else enough to keep these devices busy.
std::size_t rows_at_once(const BatchJob& job, const std::vector<DeviceInfo>& devices) {
  return job.rows_at_once.value_or(devices.size() * (devices[0].is_gpu ? 4 : 2));
}

class BatchRun {
 public:
  BatchRun(const BatchJob& job, const BatchObserver& observer)
      : job_(job), observer_(observer), rows_(job, observer.warn) {}

  BatchTally run() {
    // Before the claim, which leaves its lock in the folder.
    rows_.require_room_for_results();
    const std::vector<std::size_t> due = rows_.due();
    tally_.skipped = rows_.shard().size() - due.size();
    // This also checks the folder, and keeps a killed run from leaving results that no longer hold.
    write_results();
    if (due.empty()) return tally_;
    std::exception_ptr failure;
    try {
      run_rows(due);
    } catch (const DeviceError&) {
      failure = std::current_exception();
    }
    write_results();
    if (failure) std::rethrow_exception(failure);
    return tally_;
  }

 private:
  void warn(const std::string& warning) {
    const std::scoped_lock lock(mutex_);
    observer_.warn(warning);
  }

  /// Each thread takes a row through all its stages, so some read and write while others have the devices.
  void run_rows(const std::vector<std::size_t>& due) {
    const std::vector<DeviceInfo> devices = choose_devices(list_devices(job_.device.warn), job_.device.selector);
    DevicePool pool(devices, job_.device, job_.defaults.settings.options().precision,
                    [this](const std::string& warning) { warn(warning); });
    const std::size_t threads = rows_at_once(job_, devices);
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t place = next++; place < due.size(); place = next++) end_row(due[place], pool, due.size());
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < std::min(threads, due.size())) workers.push_back(std::async(std::launch::async, work));
    for (std::future<void>& worker : workers) worker.get();
  }

  void end_row(std::size_t number, DevicePool& pool, std::size_t due) {
    const ManifestRow& row = rows_.manifest().rows[number];
    RowRecord record;
    bool is_device_error = false;
    try {
      record = row.fault.empty() ? run_row_in_folder(row, pool) : failed_row(row.fault);
    } catch (const NoDeviceLeft&) {
      throw;
    } catch (const std::exception& error) {
      record = failed_row(error.what());
      is_device_error = dynamic_cast<const DeviceError*>(&error) != nullptr;
    }
    const std::scoped_lock lock(mutex_);
    ++(record.status == RowRecord::Status::Done ? tally_.registered : tally_.errors);
    tally_.device_errors += is_device_error ? 1 : 0;
    observer_.row_ended(row.name, record, tally_.registered + tally_.errors, due);
    ended_[number] = record;
  }

  RowRecord run_row_in_folder(const ManifestRow& row, DevicePool& pool) {
    const RowFolder folder = rows_.folder_of(row);
    const ClaimedFolder claim(job_.folder / row.name);
    // Another process may have done it in the meantime.
    if (RowRecord record = folder.recall(); record.status == RowRecord::Status::Done) return record;
    try {
      folder.require_room();
      return register_row(row, folder, pool);
    } catch (const NoDeviceLeft&) {
      throw;
    } catch (const std::exception& error) {
      folder.record_error(failed_row(error.what()));
      throw;
    }
  }

  RowRecord register_row(const ManifestRow& row, const RowFolder& folder, DevicePool& pool) {
    PairJob pair = row.pair;
    pair.fixed_reading.note = pair.moving_reading.note = [&](const std::string& note) {
      const std::scoped_lock lock(mutex_);
      if (observer_.note) observer_.note(row.name + ": " + note);
    };
    const TestScope scope = test_scope(pair.settings.options());
    std::size_t host_bytes = 0;
    if (pair.large.max_host_memory)
      pool.use(scope, [&](Device& device) { host_bytes = plan_job(device, pair, {}).host_bytes; });
    const HostAllowance::Share share(allowance_, host_bytes);
    std::vector<std::string> warnings;
    const Warn warn_of_row = [&](const std::string& warning) {
      warnings.push_back(warning);
      warn(row.name + ": " + warning);
    };
    const InputWatch inputs(row.inputs());
    PairRun run(pair, {warn_of_row});
    run.read();
    const RowTruth truth(row, warn_of_row);
    inputs.check();
    if (const auto& labels = truth.labels()) run.outline((*labels)[0], (*labels)[1]);
    if (const auto& labels = truth.labels_to_warp()) run.carry(*labels);
    std::map<std::string, double> scores;
    pool.use(scope, [&](Device& device) {
      run.solve(device);
      scores = truth.score(device, run.field(), warn_of_row);
    });
    // The two volumes are read side by side, so their warnings come in any order.
    std::ranges::sort(warnings);
    const auto write = [&] {
      RowRecord record = record_of_run(run.write(), scores, warnings);
      if (const std::optional<std::string> note = truth.note()) record.messages.push_back(*note);
      return record;
    };
    return folder.publish(write, [&](const std::string& news) { warn(row.name + ": " + news); });
  }

  /// Shards take turns, so the last one to end sees the rows of all.
  void write_results() {
    const ClaimedFolder claim(job_.folder);
    const std::filesystem::path table = job_.folder / batch_table_name;
    const std::filesystem::path index = job_.folder / batch_index_name;
    Outputs outputs({table, index}, {});
    BatchResults results{rows_.manifest().repeated, {}};
    for (const ManifestRow& row : rows_.manifest().rows) {
      const auto own = ended_.find(results.rows.size());
      results.rows.push_back({row.name, row.repeated, own == ended_.end() ? rows_.recall(row) : own->second});
    }
    tally_.table = results_table(results);
    write_text(outputs, table, format_table(tally_.table, TableFormat::Csv));
    write_text(outputs, index, results_index(results));
    if (claim.is_exclusive() || job_.shard.count == 1) {
      rows_.own_results().replace(batch_result_names(), [&] { outputs.commit(); });
    } else {
      // Without locks, a checksum could be noted after another shard has replaced the file.
      rows_.own_results().reserve(batch_result_names());
      outputs.commit();
    }
    tally_grades(results);
  }

  void tally_grades(const BatchResults& results) {
    tally_.grades.clear();
    for (const std::size_t number : rows_.shard()) {
      const RowRecord& record = results.rows[number].record;
      if (record.status == RowRecord::Status::Done) tally_.grades.push_back(record.grade);
    }
  }

  const BatchJob& job_;
  const BatchObserver& observer_;
  BatchRows rows_;
  HostAllowance allowance_{job_.large.max_host_memory.value_or(0)};
  std::mutex mutex_;
  BatchTally tally_;
  std::map<std::size_t, RowRecord> ended_;
};

}  // namespace

BatchTally run_batch(const BatchJob& job, const BatchObserver& observer) { return BatchRun(job, observer).run(); }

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
      require_host_holds(own.host_bytes, job.large, row.pair.fixed.string() + " and " + row.pair.moving.string());
      most = {std::max(most.whole_device_bytes, own.whole_device_bytes), most.in_blocks || own.in_blocks,
              std::max(most.device_bytes, own.device_bytes), std::max(most.host_bytes, own.host_bytes)};
    } catch (const std::runtime_error& error) {
      warn_of_row(error.what());
      ++errors;
    }
  }
  if (errors > 0) throw DataError(fmt::format("{} of the {} rows to do cannot run", errors, due.size()));
  const std::size_t at_once = std::min(rows_at_once(job, devices), due.size());
  most.host_bytes = std::min(most.host_bytes_of(at_once), job.large.max_host_memory.value_or(SIZE_MAX));
  require_host_holds(most.host_bytes, job.large,
                     fmt::format("{} rows at once, which {} lowers", at_once, setting("jobs")));
  return fmt::format("rows to do: {}\nrows done before: {}\n", due.size(), rows.shard().size() - due.size()) +
         plan_text(devices[0], most);
}

}  // namespace voxflow
