#include <fstream>
#include <list>

#include "cli/support/command_fixture.h"
#include "os/driver_cache.h"

namespace voxflow {
namespace {

class KernelCache : public CommandTest {
 protected:
  /// Expects silence and the usual field from processes that start together on this cache.
  void expect_success_together(int count, const Words& wrapper = {}) const {
    ASSERT_TRUE(succeeded(voxflow(registration())));
    const auto output = [](int number) { return std::to_string(number) + ".nii"; };
    std::list<Process> processes;
    for (int number = 0; number < count; ++number) {
      processes.emplace_back(
          command(Words{"register", "fixed.nii", "moving.nii", "--quiet", "-o", output(number)} + with_motion(),
                  Words{cache_at(cache.path())} + wrapper));
    }
    for (int number = 0; Process & process : processes) {
      const Outcome outcome = process.wait();
      EXPECT_TRUE(succeeded(outcome));
      EXPECT_EQ(outcome.err, "");
      EXPECT_TRUE(contents_of(folder / output(number++)) == contents_of(folder / "field.nii"));
    }
  }

  void set_writable(bool is_writable) const {
    ASSERT_TRUE(succeeded(Process({"chmod", "-R", is_writable ? "u+w" : "a-w", cache.path()}).wait()));
  }

  ScratchFolder cache;
};

TEST_F(KernelCache, EmptyIsFilledByProcessesTogether) {
  expect_success_together(2);
  std::size_t kernels = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(cache.path())) {
    if (entry.is_directory()) continue;
    EXPECT_EQ(entry.path().extension(), ".bin") << entry;
    ++kernels;
  }
  const ScratchFolder filled_alone;
  EXPECT_EQ(kernels, fill_cache(filled_alone.path()).size());
}

TEST_F(KernelCache, DamagedIsRepaired) {
  const std::vector<std::filesystem::path> kernels = fill_cache(cache.path());
  resize_file(kernels.at(0), 0);
  resize_file(kernels.at(1), file_size(kernels.at(1)) / 2);
  std::fstream(kernels.at(2)).seekp(2000) << std::string(500, 'x');
  const Words damaged{contents_of(kernels[0]), contents_of(kernels[1]), contents_of(kernels[2])};
  std::ofstream(cache / "pocl") << "a file where PoCL keeps its own cache";
  expect_success_together(4);
  for (int kernel = 0; kernel < 3; ++kernel) EXPECT_TRUE(contents_of(kernels[kernel]) != damaged[kernel]) << kernel;
}

TEST_F(KernelCache, ReadOnlyIsUsedAsItIs) {
  const std::filesystem::path missing = fill_cache(cache.path()).at(0);
  remove(missing);
  set_writable(false);
  expect_success_together(4, bound_by_permissions());
  set_writable(true);
  EXPECT_FALSE(exists(missing));
}

class DriverFolder : public testing::Test {
 protected:
  void SetUp() override { unsetenv("POCL_CACHE_DIR"); }
  void TearDown() override { unsetenv("POCL_CACHE_DIR"); }

  ScratchFolder place;
};

TEST_F(DriverFolder, LastsAsLongAsItsOwner) {
  {
    const DriverCache cache({place / "absent", place.path()});
    EXPECT_EQ(cache.folder().parent_path(), place.path());
    EXPECT_STREQ(std::getenv("POCL_CACHE_DIR"), cache.folder().c_str());
    std::ofstream(cache.folder() / "kernel.so") << "code";
  }
  EXPECT_TRUE(is_empty(place.path()));
}

TEST_F(DriverFolder, IsRemovedByAnotherOnlyIfAbandoned) {
  const DriverCache first({place.path()});
  const std::filesystem::path abandoned = first.folder().string() + "-killed";
  create_directories(abandoned / "kernels");
  create_directory(place / "unrelated");
  unsetenv("POCL_CACHE_DIR");
  const DriverCache second({place.path()});
  EXPECT_NE(second.folder(), first.folder());
  EXPECT_TRUE(exists(first.folder()));
  EXPECT_TRUE(exists(place / "unrelated"));
  EXPECT_FALSE(exists(abandoned));
}

TEST_F(DriverFolder, YieldsToTheUsersChoice) {
  setenv("POCL_CACHE_DIR", "chosen", 1);
  EXPECT_EQ(DriverCache({place.path()}).folder(), "");
  EXPECT_STREQ(std::getenv("POCL_CACHE_DIR"), "chosen");
}

}  // namespace
}  // namespace voxflow
