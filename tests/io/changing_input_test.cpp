#include <thread>

#include "io/file_test.h"
#include "io/image/frames.h"
#include "io/image/write.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

enum class Change { truncate, rewrite, replace };

// NOLINTNEXTLINE(misc-multiple-inheritance): GoogleTest gives a fixture parameters in no other way.
class ChangingInput : public FileTest, public testing::WithParamInterface<Change> {
 protected:
  /// Every value is 1.
  fs::path save_ones(const std::string& name, int frames) const {
    const Image image = allocate_image({.grid = {{32, 32, 4}}, .type = PixelType::uint8, .frames = frames});
    std::fill_n(image.data.get(), image.values(), std::byte{1});
    Outputs outputs({folder / name}, {});
    write_image(outputs, folder / name, image);
    outputs.commit();
    return folder / name;
  }

  fs::path save_detached_ones() const {
    save("a.raw", std::string(8192, '\1'));
    return save("a.mhd",
                "NDims = 3\nDimSize = 32 32 8\nElementSpacing = 1 1 1\nElementType = MET_UCHAR\n"
                "ElementDataFile = a.raw\n");
  }

  /// Cuts off or alters the last bytes.
  void change(const fs::path& file) const {
    // File times advance in ticks.
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    std::string bytes = content_of(file);
    bytes.back() = 2;
    if (GetParam() == Change::truncate) return fs::resize_file(file, 0);
    if (GetParam() == Change::replace) return fs::rename(save("new", bytes), file);
    std::fstream(file, std::ios::in | std::ios::out | std::ios::binary) << bytes;
  }

  void expect_ones_or_an_error(const FrameSource& frame) const {
    std::vector<float> voxels(frame.grid.voxels(), 1);
    const std::string error = error_of([&] { voxels = voxels_of(frame.read()); });
    EXPECT_THAT(error,
                testing::AnyOf("no error", AllOf(HasSubstr(frame.name), HasSubstr("changed while it was read"))));
    EXPECT_TRUE(voxels == std::vector<float>(frame.grid.voxels(), 1)) << frame.name;
  }
};

TEST_P(ChangingInput, LeavesAnImageThatWasReadAsItWas) {
  for (const char* name : {"a.nii", "a.mha", "a.nrrd"}) {
    const Image image = read_image(save_ones(name, 3), {}, warn);
    change(folder / name);
    EXPECT_EQ(voxels_of(image, 2).back(), 1) << name;
  }
}

TEST_P(ChangingInput, GivesNoOtherFramesOfA4DFile) {
  for (const char* name : {"a.nii", "b.nii.gz", "a.mha", "a.nrrd"}) {
    const FrameSeries series = open_frames({save_ones(name, 3)}, {}, folder.path(), warn);
    change(folder / name);
    expect_ones_or_an_error(series.frames[2]);
  }
}

TEST_P(ChangingInput, GivesNoOtherFramesOfAList) {
  const FrameSeries series = open_frames({save_ones("a.nii", 1), save_ones("b.nii", 1)}, {}, folder.path(), warn);
  change(folder / "b.nii");
  expect_ones_or_an_error(series.frames[1]);
}

TEST_P(ChangingInput, StopsAJobBeforeItPublishes) {
  save("slices/z0.tif", "slice");
  for (const auto& [input, part] : {std::pair{save_ones("a.nii", 1), folder / "a.nii"},
                                    {save_detached_ones(), folder / "a.raw"},
                                    {folder / "slices", save("slices/z1.tif", "slice")}}) {
    Outputs outputs({folder / "result.txt"}, {input});
    write_text(outputs, folder / "result.txt", "of mixed data");
    change(part);
    EXPECT_THAT(error_of([&] { outputs.commit(); }), AllOf(HasSubstr(part.string()), HasSubstr("changed while")));
    EXPECT_FALSE(fs::exists(folder / "result.txt"));
  }
}

TEST_P(ChangingInput, IsNotALogBesideTheSlices) {
  save("slices/z0.tif", "slice");
  const fs::path log = save("slices/log.txt", "started");
  Outputs outputs({folder / "slices/result.txt"}, {folder / "slices"});
  write_text(outputs, folder / "slices/result.txt", "sound");
  change(log);
  outputs.commit();
  EXPECT_EQ(content_of(folder / "slices/result.txt"), "sound");
}

INSTANTIATE_TEST_SUITE_P(Each, ChangingInput, testing::Values(Change::truncate, Change::rewrite, Change::replace));

using WatchedChecksum = FileTest;

TEST_F(WatchedChecksum, TellsAChangeThatKeepsSizeAndTimeFromALink) {
  const fs::path file = save("a.raw", "before");
  const auto time = fs::last_write_time(file);
  const InputWatch watch({file}, InputWatch::By::Checksums);
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  fs::create_hard_link(file, folder / "link");
  EXPECT_EQ(error_of([&] { watch.check(); }), "no error");
  fs::last_write_time(save("a.raw", "behind"), time);
  EXPECT_THAT(error_of([&] { watch.check(); }), HasSubstr("a.raw: changed while it was read"));
}

}  // namespace
}  // namespace voxflow
