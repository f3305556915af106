// What schedulers do to a job: limits on its memory, and streams that lead nowhere.

#include <fmt/core.h>

#include <cmath>

#include "cli/support/command_fixture.h"
#include "os/memory_limits.h"

namespace voxflow {
namespace {

class Limits : public CommandTest {
 protected:
  static Words in_shell(const std::string& line) { return {"bash", "-c", line, "bash"}; }
  static Words limited(char kind, int mebibytes) {
    return in_shell(fmt::format(R"(ulimit -c 0 -{} {}; exec timeout 120 "$@")", kind, mebibytes << 10));
  }

  /// A header and a hole, which is never read.
  void save_hollow(const std::string& name, int side, int frames) const {
    save(name, fmt::format("NRRD0004\ntype: uint8\ndimension: 4\nsizes: {0} {0} {0} {1}\nkinds: domain domain domain "
                           "time\nspacings: 1 1 1 1\nencoding: raw\n\n",
                           side, frames));
    resize_file(folder / name, file_size(folder / name) + std::size_t{1} * side * side * side * frames);
  }
};

TEST_F(Limits, OnMemoryGiveAResultOrAnErrorThatNamesThem) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer reserves terabytes";
#endif
  ASSERT_TRUE(succeeded(voxflow(registration())));
  const Files right = files();
  const ScratchFolder empty_cache;
  for (const char kind : {'v', 'd'}) {
    int mebibytes = kind == 'v' ? 150 : 30;
    for (; mebibytes < 2000; mebibytes += mebibytes / 16) {
      const Outcome outcome = voxflow(registration(), limited(kind, mebibytes));
      EXPECT_TRUE(files() == right) << mebibytes;
      if (outcome.status == 0) break;
      EXPECT_THAT(outcome.status, testing::AnyOf(3, 4)) << mebibytes << outcome;
      EXPECT_THAT(outcome.err, testing::HasSubstr(std::string("ulimit -") + kind)) << mebibytes;
    }
    if (mebibytes >= 2000) GTEST_SKIP() << "a GPU's driver needs more";
    EXPECT_TRUE(refuses(registration(), 4, {"compiling", "ulimit"},
                        Words{cache_at(empty_cache.path())} + limited(kind, mebibytes + 20)));
  }
}

TEST_F(Limits, ADryRunRefusesWhatTheHostCannotHold) {
  // The field alone takes 12 bytes for each voxel.
  const int side = static_cast<int>(std::cbrt(host_memory_limit().bytes / 8.0));
  save_hollow("huge.nrrd", side, 1);
  save_hollow("frames.nrrd", side, 2);
  save("pairs.csv", "name,fixed,moving\np,huge.nrrd,huge.nrrd\n");
  for (const Words& job : {Words{"register", "huge.nrrd", "huge.nrrd"}, Words{"series", "frames.nrrd", "-o", "out"},
                           Words{"batch", "pairs.csv", "-o", "out"}}) {
    const Words dry = job + with_motion({"--dry-run"});
    const Outcome outcome = voxflow(dry);
    EXPECT_EQ(outcome.status, 3) << outcome;
    EXPECT_THAT(outcome.err, testing::HasSubstr("too little host memory"));
    EXPECT_TRUE(succeeded(voxflow(dry + Words{"--max-host-memory", "100000G"})));
  }
}

TEST_F(Limits, AStderrThatLeadsNowhereChangesNothing) {
  save("points.txt", "1000 0 0\n");
  const Words points{"points", "field.nii", "points.txt", "--from", "fixed", "--coordinates", "lps", "-o", "moved.txt"};
  ASSERT_TRUE(succeeded(voxflow(registration())));
  ASSERT_THAT(voxflow(points).err, testing::HasSubstr("warning"));
  const Files right = files();
  for (const char* line : {R"(exec "$@" 2>&-)", R"(exec "$@" 2>/dev/full)", R"(exec "$@" 2>&- >&- <&-)",
                           R"(exec 2> >(:); wait $!; exec "$@")"}) {
    remove(folder / "field.nii");
    remove(folder / "moved.txt");
    EXPECT_EQ(voxflow(registration(), in_shell(line)).status, 0) << line;
    EXPECT_EQ(voxflow(points, in_shell(line)).status, 0) << line;
    EXPECT_TRUE(files() == right) << line;
    EXPECT_EQ(voxflow({"invert", "absent.nii", "-o", "out.nii"}, in_shell(line)).status, 3) << line;
  }
}

TEST_F(Limits, AStdoutThatLeadsNowhereIsAnError) {
  for (const char* line : {R"(exec "$@" >&-)", R"(exec "$@" >/dev/full)"}) {
    for (const Words& arguments : {Words{"--version"}, Words{"register", "--help"}})
      EXPECT_TRUE(refuses(arguments, 3, {"standard output"}, in_shell(line))) << line;
  }
}

}  // namespace
}  // namespace voxflow
