#include "jobs/benchmark.h"

#include <algorithm>

#include "core/stopwatch.h"
#include "device/arena.h"
#include "device/bandwidth.h"
#include "ops/basic/arithmetic.h"
#include "ops/basic/transfer.h"
#include "ops/data_term/linearise.h"
#include "ops/iterate.h"
#include "solver/self_test/warm_up.h"
#include "solver/self_test/workload.h"

namespace voxflow {
namespace {

double measure_iterations(Device& device, const Volume& texture, Format format) {
  const Size3& size = texture.grid.size;
  const Buffer dense = device.allocate(texture.voxels().size() * sizeof(float));
  device.write(dense, std::as_bytes(texture.voxels()));
  // Zeros would run faster than real data.
  const auto textured = [&](int components) {
    Planes planes = device.allocate(size, components, format);
    for (int component = 0; component < components; ++component) unpack(device, dense, texture.grid, planes, component);
    return planes;
  };
  const Planes data_term = textured(data_term_planes);
  const Planes base = textured(3);
  const int count = device.info().is_gpu ? 120 : 12;
  double seconds = INFINITY;
  Planes dual;
  const auto run = [&](Planes& kept) {
    iterate(device, {.huber_tv = 0.25, .huber_data = 0.25}, count, data_term, base, kept);
  };
  const Arena arena(device, Rehearsal::plan(device, [&] {
                      Planes rehearsed;
                      run(rehearsed);
                    }));
  for (int round = 0; round < 3; ++round) {
    device.finish();
    const Stopwatch watch;
    run(dual);
    device.finish();
    seconds = std::min(seconds, watch.seconds());
  }
  return count * static_cast<double>(texture.voxels().size()) / seconds;
}

}  // namespace

DeviceReport describe_device(const Device& device) {
  const DeviceInfo& info = device.info();
  return {info.name,
          info.kind(),
          info.platform,
          info.driver,
          to_string(device.tuning().schedule),
          to_string(device.tuning().shape.tile)};
}

BenchReport run_benchmark(DeviceOptions device_options, const Options& given, std::optional<int> side, int repeats) {
  // The figure is for a solve on every voxel.
  Options options = given;
  options.undo_upsampling = false;
  Device device(device_options);
  const int voxels = side.value_or(workload_side(device.info()));
  const Pair pair = synthetic_pair({voxels, voxels, voxels});
  self_test(device, test_scope(options));
  warm_up(device, options, {});
  std::vector<Summary> runs(repeats);
  for (Summary& run : runs) run = register_pair(device, pair, options).summary;
  std::ranges::sort(runs, {}, [](const Summary& run) { return run.seconds.solve; });

  // Recording each launch's time slows a run a little, so that gets a queue of its own.
  device_options.profile = true;
  device_options.selector = std::to_string(device.info().number);
  Device profiled(device_options);
  warm_up(profiled, options, {});
  register_pair(profiled, pair, options);
  return {describe_device(device),
          options.preset,
          runs[runs.size() / 2],
          measure_copy_bandwidth(device),
          measure_iterations(device, pair.fixed, storage_for(options.precision, device.info())),
          profiled.take_profile()};
}

}  // namespace voxflow
