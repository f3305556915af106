// Jobs on devices with the limits of small GPUs, and the kernels that a device foresees.
#include <gmock/gmock.h>

#include <csignal>

#include "solver/memory/memory_plan.h"
#include "solver/options/presets.h"
#include "solver/scenes.h"
#include "solver/self_test/outlook.h"
#include "support/messages.h"
#include "support/voxels.h"

namespace voxflow::scenes {
namespace {

constexpr std::size_t gibibyte = 1 << 30;

/// The GPU of a laptop with 16 GB.
DeviceInfo integrated_gpu() {
  DeviceInfo info = shared_device(configuration("tiles")).info();
  info.is_gpu = info.shares_host_memory = true;
  info.memory_bytes = info.largest_buffer_bytes = info.host_memory_bytes = 14 * gibibyte;
  return info;
}

JobShape cubes_of(int side) { return {Grid{{side, side, side}}, Grid{{side, side, side}}}; }

TEST(SharedMemory, IsNeverPlannedPastTheHosts) {
  Device integrated(integrated_gpu(), {}, {});
  DeviceInfo apart = integrated_gpu();
  apart.shares_host_memory = false;
  Device card(apart, {}, {});
  int split_for_the_host = 0;
  for (int side = 400; side < 600; side += 20) {
    const MemoryPlan plan = plan_memory(integrated, cubes_of(side), preset("motion"), {});
    EXPECT_LE(plan.host_bytes, 14 * gibibyte) << side;
    split_for_the_host += int{plan.in_blocks && !plan_memory(card, cubes_of(side), preset("motion"), {}).in_blocks};
  }
  EXPECT_GT(split_for_the_host, 0);
  EXPECT_FALSE(plan_memory(integrated, cubes_of(400), preset("motion"), {}).in_blocks);
}

TEST(SharedMemory, ThatCannotHoldEvenTheBlocksIsARefusal) {
  Device device(integrated_gpu(), {}, {});
  Volume hollow;
  hollow.grid = cubes_of(800).fixed;
  EXPECT_PRED2(mentions, message_of<DeviceError>([&] {
                 plan_resident_job(device, {hollow, hollow}, preset("motion"), {});
               }),
               "shares 14.0 GiB with the host");
}

TEST(LongLaunches, AreSplitWithoutChangingABit) {
  const Pair pair = tissue_pair(Affine{{}, {1, -1, 7}});
  const Options options{.search = 0.25, .max_levels = 1, .warps = {{2}}, .precision = Precision::Float};
  for (const char* kernels : {"rows", "tiles"}) {
    const Device& usual = shared_device(configuration(kernels));
    DeviceInfo slow = usual.info();
    slow.compute_units = 1;
    Device whole(slow, usual.tuning(), {.profile = true});
    slow.most_reads_in_launch = 1;
    Device split(slow, usual.tuning(), {.profile = true});
    EXPECT_TRUE(voxels_of(register_pair(split, pair, options).field) ==
                voxels_of(register_pair(whole, pair, options).field));
    std::map<std::string, int> more_calls;
    for (const KernelTime& kernel : split.take_profile()) more_calls[kernel.name] += kernel.calls;
    for (const KernelTime& kernel : whole.take_profile()) more_calls[kernel.name] -= kernel.calls;
    for (const char* kernel : {"match", "seed", "warp"}) EXPECT_GT(more_calls[kernel], 0) << kernels << " " << kernel;
  }
}

TEST(Outlook, HoldsTheKernelsOfADefaultJobThatLooksForItsStart) {
  Device device(configuration("rows").options);
  // PoCL's handler would hide a division by zero on the host.
  const struct sigaction none {};
  struct sigaction of_driver {};
  sigaction(SIGFPE, &none, &of_driver);
  rehearse_kernels(device, {128, 128, 128}, preset("auto"), {});
  sigaction(SIGFPE, &of_driver, nullptr);
  const std::vector<std::string> foreseen = device.foreseen_kernels();
  register_pair(device, tissue_pair(Affine{Mat3::rotation({0, 0, 1.2})}), preset("auto"));
  std::vector<std::string> used;
  for (const KernelReport& kernel : device.kernels()) used.push_back(kernel.name + " " + kernel.variant);
  EXPECT_THAT(used, testing::Contains(testing::StartsWith("joint_histogram")));
  EXPECT_THAT(used, testing::IsSubsetOf(foreseen));
}

}  // namespace
}  // namespace voxflow::scenes
