#include "device/device.h"

#include <gtest/gtest.h>

#include <fstream>
#include <regex>

#include "core/error.h"
#include "device/arena.h"
#include "device/probe/strict_driver.h"
#include "device/program_cache.h"
#include "device/sources.h"
#include "support/device_images.h"
#include "support/messages.h"
#include "support/scratch_folder.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

std::vector<DeviceInfo> made_up_devices() {
  return {
      {.number = 0,
       .name = "Big Xeon",
       .platform = "PoCL",
       .driver = "",
       .is_cpu = true,
       .shares_host_memory = true,
       .compute_units = 256,
       .clock_mhz = 4000},
      {.number = 1,
       .name = "Iris",
       .platform = "Intel",
       .driver = "",
       .is_gpu = true,
       .shares_host_memory = true,
       .compute_units = 96,
       .clock_mhz = 1400},
      {.number = 2,
       .name = "Quadro 0",
       .platform = "NVIDIA CUDA",
       .driver = "",
       .is_gpu = true,
       .compute_units = 14,
       .clock_mhz = 1800},
      {.number = 3,
       .name = "Radeon",
       .platform = "AMD",
       .driver = "",
       .is_gpu = true,
       .compute_units = 40,
       .clock_mhz = 1500},
  };
}

TEST(LargeBuffer, IsClearedToItsEnd) {
  Device device;
  constexpr std::size_t piece = std::size_t{1} << 30;
  const Buffer buffer = device.allocate(piece + 12);
  std::array values{1, 2, 3, 4};
  device.write(buffer, std::as_bytes(std::span(values)), piece - 4);
  device.zero(buffer, piece + 8);
  device.read(buffer, std::as_writable_bytes(std::span(values)), piece - 4);
  EXPECT_EQ(values, (std::array{0, 0, 0, 4}));
}

TEST(ChooseDevice, PrefersTheBestGpuOnAnyPlatform) {
  std::vector<DeviceInfo> devices = made_up_devices();
  for (const char* best : {"Radeon", "Quadro 0", "Iris", "Big Xeon"}) {
    EXPECT_EQ(choose_device(devices, "auto").name, best);
    EXPECT_EQ(choose_device({devices.rbegin(), devices.rend()}, "auto").name, best);
    devices.pop_back();
  }
}

TEST(ChooseDevice, PrefersAVendorsDriverThoughAnotherCountsMoreUnits) {
  for (const char* other : {"rusticl", "Clover", "Portable Computing Language"}) {
    std::vector<DeviceInfo> devices = made_up_devices();
    devices.insert(devices.begin(), devices.back());
    devices[0].platform = other;
    devices[0].compute_units *= 2;
    EXPECT_EQ(choose_device(devices, "auto").platform, "AMD") << other;
  }
}

TEST(ChooseDevice, TakesAKindANumberOrPartOfAName) {
  for (const auto& [selector, number] :
       {std::pair{"GPU", 3}, {"cpu", 0}, {"0", 0}, {"1", 1}, {"quad", 2}, {"Intel", 1}}) {
    EXPECT_EQ(choose_device(made_up_devices(), selector).number, number) << selector;
  }
}

TEST(ChooseDevice, ListsTheDevicesWhenNoneMatches) {
  EXPECT_EQ(message_of<DeviceError>([] { choose_device({made_up_devices()[0]}, "gpu"); }),
            "no OpenCL device matches 'gpu'; the devices are 0: Big Xeon (CPU)");
  EXPECT_THROW(choose_device(made_up_devices(), "4"), DeviceError);
}

TEST(Tuning, IsRowsOnACpuAndTilesOfEightOnAnUnknownGpu) {
  const std::vector<DeviceInfo> devices = made_up_devices();
  EXPECT_EQ(choose_tuning(devices[0], {}, {}).schedule, Schedule::Rows);
  DeviceInfo llvmpipe = devices[0];
  llvmpipe.platform = "rusticl";
  for (const Tuning& tuning :
       {choose_tuning(devices[3], {}, {}), choose_tuning(llvmpipe, {}, {}),
        choose_tuning(devices[0], {}, Size3{8, 8, 8}), choose_tuning(devices[2], {}, Size3{8, 8, 8})}) {
    EXPECT_EQ(tuning.schedule, Schedule::Tiles);
    EXPECT_EQ(tuning.shape.tile, (Size3{8, 8, 8}));
    EXPECT_LE(voxel_count(tuning.shape.group), 256);
  }
}

TEST(Shape, HalvesDownToOneVectorAndAlwaysCoversItsTile) {
  Shape shape = shape_for({64, 4, 2}, 4);
  EXPECT_EQ(with_smaller_group(shape), (Shape{{64, 4, 2}, {16, 4, 1}, 4}));
  while (const std::optional<Shape> smaller = with_smaller_tile(shape)) {
    ASSERT_EQ(2 * voxel_count(smaller->tile), voxel_count(shape.tile));
    shape = *smaller;
    EXPECT_EQ(shape.tile, (Size3{4 * shape.group[0], shape.group[1], shape.group[2]}));
  }
  EXPECT_EQ(shape, (Shape{{4, 1, 1}, {1, 1, 1}, 4}));
  EXPECT_FALSE(with_smaller_group(shape));
}

TEST(Shape, ATileIsThreePowersOfTwo) {
  EXPECT_EQ(parse_tile("256x1x64"), (Size3{256, 1, 64}));
  for (const char* text : {"", "8x8", "8x8x8x8", "8x6x8", "0x8x8", "-8x8x8", "512x1x1", "8x128x1", "8x8xz"}) {
    EXPECT_FALSE(parse_tile(text)) << text;
  }
}

TEST(Layout, RefusesWhatItsOffsetsCannotReach) {
  EXPECT_GT(Layout({1024, 1024, 1024}).plane, 1 << 30);
  EXPECT_PRED2(mentions, message_of<DeviceError>([] { return Layout({2048, 2048, 512}); }), "2048x2048x512");
}

TEST(DeviceMemory, IsChargedWhileABufferLives) {
  Device device({.max_memory = 4096});
  {
    const Buffer buffer = device.allocate(3072);
    EXPECT_EQ(device.free_bytes(), 1024);
    EXPECT_EQ(message_of<DeviceError>([&] { device.allocate(2048); }),
              "too little device memory: the job needs 5.0 KiB, and --max-memory allows 4.0 KiB");
  }
  EXPECT_EQ(device.free_bytes(), 4096);
  EXPECT_EQ(device.take_peak_bytes(), 3072);
  EXPECT_EQ(device.take_peak_bytes(), 0);
}

TEST(Arena, LendsTheBuffersThatARehearsalFound) {
  Device device;
  const auto work = [&] {
    const Buffer kept = device.lease(1000);
    for (const std::size_t bytes : {200, 4000, 3000}) device.zero(device.lease(bytes), bytes);
  };
  const ArenaPlan plan = Rehearsal::plan(device, work);
  EXPECT_EQ(plan.buffers, (std::vector<std::size_t>{4000, 1000}));
  EXPECT_EQ(device.take_peak_bytes(), 0);
  {
    const Arena arena(device, plan);
    work();
    EXPECT_EQ(device.memory_limit() - device.free_bytes(), 5000);
  }
  EXPECT_EQ(device.take_peak_bytes(), 5000);
  EXPECT_EQ(device.free_bytes(), device.memory_limit());
}

TEST(Arena, IsPlannedForALeaseThatKeepsALargerBufferThanItNeeds) {
  Device device;
  const auto work = [&] {
    Buffer first = device.lease(100);
    const Buffer second = device.lease(100);
    first = {};
    device.lease(400);
  };
  const ArenaPlan plan = Rehearsal::plan(device, work);
  const Arena arena(device, plan);
  work();
  EXPECT_EQ(device.take_peak_bytes(), plan.need.bytes);
}

TEST(Arena, GivesUpIdleBuffersForALeaseThatWasNotPlanned) {
  Device device({.max_memory = 4096});
  const Arena arena(device, {{1024, 1024, 1024}, {3072, 1024}});
  const Buffer kept = device.lease(1000);
  const Buffer large = device.lease(3072);
  EXPECT_NE(large.handle, kept.handle);
  EXPECT_THROW(device.lease(4), DeviceError);
}

TEST(DeviceMemory, EndsAtTheDevicesOwnLimits) {
  DeviceInfo small = choose_device(list_devices(), "auto");
  small.memory_bytes = 8192;
  small.largest_buffer_bytes = 2048;
  const Device device(small, {}, {});
  EXPECT_NO_THROW(device.require_memory(8192, 2048));
  EXPECT_PRED2(mentions, message_of<DeviceError>([&] { device.require_memory(9216, 2048); }),
               "needs 9.0 KiB, and " + small.name + " has 8.0 KiB");
  EXPECT_PRED2(mentions, message_of<DeviceError>([&] { device.require_memory(8192, 3072); }),
               "a buffer of 3.0 KiB, and " + small.name + " allows 2.0 KiB");
}

class KernelBuild : public testing::Test {
 protected:
  void TearDown() override { driver_limits = {}; }

  /// Copies noise with a new device whose tile is two voxels.
  static KernelReport expect_copy() {
    Device device({.tile = Size3{2, 1, 1}});
    const reference::Image image = noise_image({5, 3, 2}, 1, 0, 1, 1);
    const Planes target = poisoned_planes(device, image.size, 1);
    device.launch({"copy"}, image.size, {target.layout, to_device(device, image), target});
    EXPECT_EQ(from_device(device, target).values, image.values);
    return device.kernels().at(0);
  }
};

TEST_F(KernelBuild, ShrinksTheGroupBeforeTheTileAndSaysWhy) {
  driver_limits.kernel_items = 1;
  const KernelReport report = expect_copy();
  EXPECT_EQ(report.shape, (Shape{{2, 1, 1}, {1, 1, 1}}));
  EXPECT_EQ(report.adjustment, "it needs 2 work-items, and the compiled kernel's own limit is 1");
}

TEST_F(KernelBuild, HalvesTheTileIfTheDriverIsOutOfResources) {
  driver_limits.tile_voxels = 1;
  const KernelReport report = expect_copy();
  EXPECT_EQ(report.shape, (Shape{{1, 1, 1}, {1, 1, 1}}));
  EXPECT_PRED2(mentions, report.adjustment, "out of resources");
}

TEST_F(KernelBuild, TakesAnyBuiltInFunction) {
  Device device({.tile = Size3{1, 1, 1}});
  const Buffer buffer = device.allocate(sizeof(float));
  const Kernel rare{.name = "rare", .source = "kernel void rare(global float* x) { *x = cospi(*x); }"};
  device.launch(rare, {1, 1, 1}, {buffer});
  std::array<float, 1> result{};
  device.read(buffer, std::as_writable_bytes(std::span(result)));
  EXPECT_EQ(result[0], 1);
}

TEST_F(KernelBuild, NamesTheKernelTheNeedAndTheLimitWhenNothingFits) {
  driver_limits.kernel_items = 0;
  const std::string message = message_of<DeviceError>(expect_copy);
  EXPECT_PRED2(mentions, message, "the kernel 'copy' does not fit");
  EXPECT_PRED2(mentions, message, "it needs 1 work-items, and the compiled kernel's own limit is 0");
}

TEST_F(KernelBuild, ARefusedLaunchIsAnError) {
  driver_limits.launch_items = 1;
  EXPECT_EQ(message_of<DeviceError>(expect_copy),
            "launching the kernel 'copy': clEnqueueNDRangeKernel failed: the device is out of resources (-5)");
}

TEST_F(KernelBuild, PassesOnWhatTheCompilerSays) {
  Device device({.tile = Size3{8, 8, 8}});
  const Kernel broken{.name = "broken", .source = "kernel void broken() { no_such_variable = 1; }"};
  const std::string message = message_of<DeviceError>([&] { device.launch(broken, {1, 1, 1}, {}); });
  EXPECT_PRED2(mentions, message, "the kernel 'broken' does not compile");
  EXPECT_PRED2(mentions, message, "no_such_variable");
}

// Mesa 22 takes `float row[3][4]` for 12 bytes, and then refuses the argument.
TEST(KernelArguments, HoldNoArrayOfArrays) {
  const std::regex type_name(R"(\b[A-Z][a-z]\w*(?= \w))");
  int structs = 0;
  for (const auto& [name, text] : embedded_sources()) {
    const std::size_t head = text.find("\nKERNEL ");
    if (head == std::string_view::npos) continue;
    const std::string source = with_includes(text);
    for (std::vector lists{std::string(text.substr(head, text.find('{', head) - head))}; !lists.empty();) {
      const std::string list = lists.back();
      lists.pop_back();
      EXPECT_EQ(list.find("]["), std::string::npos) << name << ": " << list;
      for (std::sregex_iterator type(list.begin(), list.end(), type_name); type != std::sregex_iterator(); ++type) {
        const std::size_t end = source.find("\n} " + type->str() + ";");
        if (end == std::string::npos) continue;
        const std::size_t start = source.rfind("typedef struct", end);
        lists.push_back(source.substr(start, end - start));
        ++structs;
      }
    }
  }
  EXPECT_GT(structs, 50);
}

class KernelCache : public testing::Test {
 protected:
  /// Stores the binary afresh, and gives its file.
  fs::path entry() {
    cache.store("key", binary);
    EXPECT_EQ(cache.find("key"), binary);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder / "kernels"), {}), 1);
    return *fs::directory_iterator(folder / "kernels");
  }

  ScratchFolder folder;
  ProgramCache cache{folder / "kernels"};
  ProgramCache::Binary binary{0, '\n', 255, 7, '\n', 9};
};

TEST_F(KernelCache, FindsOnlyWhatWasStored) {
  EXPECT_FALSE(cache.find("key"));
  entry();
  EXPECT_FALSE(cache.find("another key"));
}

TEST_F(KernelCache, AnEntryThatIsCutOrAlteredAnywhereIsAMiss) {
  for (int byte = 0, length = static_cast<int>(fs::file_size(entry())); byte < length; ++byte) {
    fs::resize_file(entry(), byte);
    EXPECT_FALSE(cache.find("key")) << "cut at " << byte;
    std::fstream(entry(), std::ios::in | std::ios::out | std::ios::binary).seekp(byte).put('#');
    EXPECT_FALSE(cache.find("key")) << "altered at " << byte;
  }
}

TEST_F(KernelCache, AFolderThatCannotBeMadeOnlyCostsTime) {
  std::ofstream(folder / "kernels") << "a file is in the way";
  cache.store("key", binary);
  EXPECT_FALSE(cache.find("key"));
}

}  // namespace
}  // namespace voxflow
