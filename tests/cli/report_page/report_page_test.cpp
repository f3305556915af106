#include <png.h>

#include "cli/support/command_fixture.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class ReportPage : public CommandTest {
 protected:
  /// What probe.js sees of report.html in Chromium, which is kept from every network and bus.
  nlohmann::json browse(const char* inspection = "pair_probe.js") const {
    const std::filesystem::path probes = PAGE_PROBES;
    save("probed.html", contents_of(folder / "report.html") + "<script>'use strict'; {" +
                            contents_of(probes / "probe.js") + contents_of(probes / inspection) + "}</script>");
    const ScratchFolder home;
    const Outcome outcome = Process({"env",
                                     "HOME=" + home.path().string(),
                                     "XDG_CONFIG_HOME=" + home.path().string(),
                                     cache_at(home.path()),
                                     "DBUS_SESSION_BUS_ADDRESS=disabled:",
                                     "DBUS_SYSTEM_BUS_ADDRESS=disabled:",
                                     "timeout",
                                     "300",
                                     "chromium",
                                     "--headless",
                                     "--no-sandbox",
                                     "--disable-gpu",
                                     "--disable-dev-shm-usage",
                                     "--no-first-run",
                                     "--disable-background-networking",
                                     "--disable-component-update",
                                     "--no-proxy-server",
                                     "--host-resolver-rules=MAP * ~NOTFOUND",
                                     "--window-size=1366,900",
                                     "--dump-dom",
                                     (folder / "probed.html").string()})
                                .wait();
    const std::string mark = "<body>seen:";
    const std::size_t start = outcome.out.find(mark);
    if (start == std::string::npos) throw std::runtime_error("the probe did not finish: " + outcome.err);
    std::string json;
    for (std::size_t i = start + mark.size(); outcome.out[i] != '<'; i += 2)
      json += static_cast<char>(std::stoi(outcome.out.substr(i, 2), nullptr, 16));
    return nlohmann::json::parse(json);
  }

  /// Red, green and blue of the preview's banner.
  std::array<int, 3> banner_colour() const {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_file(&image, (folder / "preview.png").c_str()) == 0)
      throw std::runtime_error(image.message);
    image.format = PNG_FORMAT_RGB;
    std::vector<png_byte> bytes(std::size_t{3} * image.width * image.height);
    EXPECT_NE(png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr), 0);
    return {bytes[0], bytes[1], bytes[2]};
  }

  const Words pictures{"--report", "report.html", "--preview", "preview.png"};
  const Words contours{"--fixed-contours", "labels.nii", "--moving-contours", "labels.nii"};
};

TEST_F(ReportPage, ShowsAGoodRunAndAnswersItsControls) {
  const Grid grid = centered_grid({30, 24, 10}, {1, 1, 2});
  save("fixed.nii", Texture(10).sample(grid, Affine{.offset = {1.5, -1, 0.5}}));
  save("moving.nii", Texture(10).sample(grid));
  Volume labels(grid);
  std::ranges::fill(labels.writable().first(grid.voxels() / 2), 1.0F);
  save("labels.nii", labels);
  ASSERT_TRUE(succeeded(voxflow(registration(pictures + contours + Words{"--warps", "4"}))));
  EXPECT_GT(banner_colour()[1], banner_colour()[0]);

  const nlohmann::json seen = browse();
  EXPECT_THAT(seen["errors"], testing::IsEmpty());
  EXPECT_EQ(seen["grade"], "good");
  EXPECT_EQ(seen["mode"], "overlay");
  EXPECT_EQ(seen["bars"], 2);
  EXPECT_THAT(seen["addresses"], Each("data:"));
  EXPECT_THAT(seen["curves"], testing::AllOf(testing::Not(testing::IsEmpty()), Each(5)));
  EXPECT_THAT(seen["letters"], ElementsAre("R", "L", "A", "P", "R", "L", "S", "I", "A", "P", "S", "I"));
  const nlohmann::json& start = seen["start"];
  for (const auto& [plane, aspect] : {std::pair{0, 30.0 / 24}, {1, 30.0 / 20}, {2, 24.0 / 20}}) {
    EXPECT_NEAR(start["after"][plane]["aspect"], aspect, 0.01);
    EXPECT_LT(start["after"][plane]["colour"].get<double>(), start["before"][plane]["colour"].get<double>() / 4);
  }

  for (const char* view : {"before", "after"}) EXPECT_NE(seen["outlined"][view], start[view]) << view;
  EXPECT_EQ(seen["outlined"]["jacobian"], start["jacobian"]);

  EXPECT_THAT(start["slices"], ElementsAre("slice 5", "slice 12", "slice 15"));
  EXPECT_THAT(seen["slid"]["slices"], ElementsAre("slice 8", "slice 12", "slice 15"));
  for (const char* view : {"before", "after", "grid", "deformation", "jacobian"}) {
    EXPECT_NE(seen["slid"][view][0]["digest"], start[view][0]["digest"]) << view;
    EXPECT_EQ(seen["slid"][view][1]["digest"], start[view][1]["digest"]) << view;
  }

  EXPECT_EQ(seen["as_fixed"]["before"], seen["as_fixed"]["after"]);
  EXPECT_NE(seen["as_moving"]["before"], seen["as_moving"]["after"]);
  EXPECT_EQ(seen["as_checkerboard"]["before"][0]["colour"], 0);
  EXPECT_NE(seen["as_checkerboard"]["before"], seen["as_fixed"]["before"]);
  EXPECT_NE(seen["as_checkerboard"]["before"], seen["as_moving"]["before"]);
}

TEST_F(ReportPage, OwnsUpToAFailureAndKeepsNamesAsText) {
  const std::string fixed = "<marquee>{fixed}&amp; \"it's\" $(é).nii";
  const std::string moving = "a\r\n\xff\\<!--.nii";
  Volume volume = Texture().sample(centered_grid({40, 36, 1}));
  save(fixed, volume);
  for (float& voxel : volume.writable()) voxel = -voxel;
  save(moving, volume);
  const Words arguments = Words{"register", fixed, moving, "-o", "field.nii", "--warps", "1"} + with_motion(pictures);
  const Outcome outcome = voxflow(arguments);
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_GT(banner_colour()[0], banner_colour()[1]);

  const nlohmann::json seen = browse();
  EXPECT_THAT(seen["errors"], testing::IsEmpty());
  EXPECT_EQ(seen["grade"], "failed");
  EXPECT_EQ(seen["start"]["after"].size(), 1);
  EXPECT_EQ(seen["injected"], 0);
  EXPECT_EQ(seen["fixed"], fixed);
  EXPECT_EQ(seen["moving"], "a\r\n\uFFFD\\<!--.nii");
  EXPECT_THAT(outcome.err, HasSubstr("warning: " + seen["warnings"].at(0).get<std::string>() + "\n"));

  std::string words;
  for (const std::string& word : Words{VOXFLOW_PROGRAM} + arguments) words += "[" + word + "]";
  EXPECT_EQ(Process({"bash", "-c", "printf '[%s]' " + seen["command"].get<std::string>()}).wait().out, words);
}

TEST_F(ReportPage, ChangesNeitherTheFieldNorTheOtherOutputs) {
  for (const Words& options :
       {Words{}, {"--preset", "sliding", "--precision", "half"}, {"--preset", "multimodal", "--align", "none"}}) {
    ASSERT_TRUE(succeeded(voxflow(registration(options))));
    const Field plain = load_field();
    EXPECT_FALSE(report_of(options + pictures).contains("energy"));
    EXPECT_TRUE(components_of(load_field()) == components_of(plain)) << testing::PrintToString(options);
  }
  EXPECT_THAT(contents_of(folder / "report.html"), HasSubstr("data-mode=\"checkerboard\""));
}

TEST_F(ReportPage, RefusesBadNamesBeforeAnyWork) {
  EXPECT_TRUE(refuses(registration({"--preview", "picture.jpg"}), 3, {"picture.jpg", ".png"}));
  EXPECT_TRUE(refuses(registration({"--report", "report.pdf"}), 3, {"report.pdf", ".html"}));
  EXPECT_TRUE(refuses(registration({"--report", "absent/report.html"}), 3, {"absent/report.html"}));
  EXPECT_TRUE(refuses(registration(contours), 2, {"--report"}));
  EXPECT_TRUE(refuses(registration(pictures + Words{contours[0], contours[1]}), 2, {"go together"}));
  EXPECT_TRUE(refuses(registration(pictures + Words{contours[0], "fixed.nii", contours[2], "fixed.nii"}), 3,
                      {"fixed.nii", "not a label map"}));
}

TEST_F(ReportPage, PagesThroughASeries) {
  Words words{"series", "-o", "out", "--affine-only", "--report", "report.html"};
  for (int frame = 0; frame < 4; ++frame) {
    words.push_back(std::to_string(frame) + ".nii");
    save(words.back(), Texture(10).sample(centered_grid({24, 24, 20}), Affine{.offset = {-0.5 * frame, 0, 0}}));
  }
  ASSERT_TRUE(succeeded(voxflow(words)));
  const nlohmann::json seen = browse("series_probe.js");
  EXPECT_EQ(seen["errors"], nlohmann::json::array());
  EXPECT_EQ(seen["broken"], 0);
  for (const auto& [step, frame] : {std::pair{"start", 0}, {"slid", 2}, {"clicked", 3}}) {
    EXPECT_EQ(seen[step]["frames"], nlohmann::json::array({frame})) << step;
    EXPECT_NEAR(std::stod(seen[step]["values"][0].get<std::string>()), 0.5 * frame, 0.05) << seen[step];
  }
  EXPECT_THAT(seen["buttons"].get<Words>(), ElementsAre("Pause", "Play"));
}

}  // namespace
}  // namespace voxflow
