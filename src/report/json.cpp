#include <nlohmann/json.hpp>

#include "core/version.h"
#include "report/bench_report.h"
#include "report/verdict.h"

namespace voxflow {
namespace {

using Json = nlohmann::ordered_json;

Json object_of(const NamedValues& values) {
  Json object = Json::object();
  for (const auto& [name, value] : values)
    object[name] = std::visit([](const auto& content) { return Json(content); }, value);
  return object;
}

Json description_of(const DeviceReport& device) {
  return {{"name", device.name},     {"type", device.kind},       {"platform", device.platform},
          {"driver", device.driver}, {"kernels", device.kernels}, {"tile", device.tile}};
}

Json description_of(const Verdict& verdict) {
  return {{"grade", name_of(verdict.grade)}, {"reasons", verdict.reasons}};
}

Json rows_of(const Affine& map) {
  Json rows = Json::array();
  for (int row = 0; row < 3; ++row)
    rows.push_back({map.linear[row][0], map.linear[row][1], map.linear[row][2], map.offset[row]});
  return rows;
}

Json description_of(const StartEvidence& start) {
  return {{"choice", start.choice},
          {"reason", start.reason},
          {"agreement", start.agreement},
          {"turned_rival", start.turned_rival},
          {"better_start", start.better_start},
          {"likeness", start.likeness},
          {"affine_share", start.affine_share},
          {"same_sign", start.same_sign},
          {"log_jacobian_spread", start.log_jacobian_spread},
          {"inverse_error", start.inverse_error},
          {"one_sided", {{"fixed", start.one_sided_share[0]}, {"moving", start.one_sided_share[1]}}}};
}

Json profile_of(const std::vector<KernelTime>& times, double copy_bytes_per_second) {
  Json kernels = Json::array();
  for (const KernelTime& time : times) {
    kernels.push_back({{"name", time.name},
                       {"calls", time.calls},
                       {"seconds", time.seconds},
                       {"bytes", time.bytes},
                       {"bandwidth_share", time.bytes / time.seconds / copy_bytes_per_second}});
  }
  return {{"copy_bytes_per_second", copy_bytes_per_second}, {"kernels", kernels}};
}

// File names need not be valid UTF-8, but JSON must be.
std::string dumped(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

}  // namespace

std::string to_json(const RunReport& report) {
  const Summary& summary = report.summary;
  const Seconds& seconds = summary.seconds;
  Json json{
      {"format_version", 1},
      {"version", version()},
      {"verdict", description_of(judge_run(report))},
      {"files", object_of(report.files)},
      {"device", description_of(report.device)},
      {"storage", summary.half_storage ? "half" : "float"},
      {"options", object_of(report.options)},
      {"levels", summary.levels},
      {"blocks", summary.blocks},
      {"alignment", rows_of(summary.alignment)},
      {"similarity", {{"before", summary.similarity_before}, {"after", summary.similarity_after}}},
      {"overlap", summary.overlap},
      {"padding_voxels", {{"fixed", summary.fixed_padding}, {"moving", summary.moving_padding}}},
      {"jacobian", {{"min", summary.least_jacobian}, {"max", summary.greatest_jacobian}}},
      {"folded_voxels", summary.folded_voxels},
      {"peak_device_bytes", summary.peak_device_bytes},
      {"seconds",
       {{"start", seconds.start},
        {"read", seconds.read},
        {"transfer", seconds.transfer},
        {"affine", seconds.affine},
        {"solve", seconds.solve},
        {"measure", seconds.measure},
        {"write", seconds.write},
        {"total", seconds.total}}},
      {"warnings", report.warnings},
  };
  if (summary.start) json["trials"] = description_of(*summary.start);
  for (const WarpEnergy& energy : summary.energies) {
    json["energy"].push_back(
        {{"level", energy.level}, {"warp", energy.warp}, {"data", energy.data}, {"smoothness", energy.smoothness}});
  }
  if (!report.profile.empty()) json["profile"] = profile_of(report.profile, report.copy_bytes_per_second);
  return dumped(json);
}

std::string to_json(const BenchReport& report) {
  const Summary& summary = report.summary;
  return dumped({{"format_version", 1},
                 {"version", version()},
                 {"device", description_of(report.device)},
                 {"storage", summary.half_storage ? "half" : "float"},
                 {"preset", report.preset},
                 {"size", summary.levels.back()},
                 {"seconds", {{"affine", summary.seconds.affine}, {"solve", summary.seconds.solve}}},
                 {"peak_device_bytes", summary.peak_device_bytes},
                 {"voxel_iterations_per_second", report.voxel_iterations_per_second},
                 {"profile", profile_of(report.profile, report.copy_bytes_per_second)}});
}

}  // namespace voxflow
