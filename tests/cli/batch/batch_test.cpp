#include <random>
#include <thread>

#include "cli/support/command_fixture.h"
#include "io/text/table.h"
#include "runtime/device_pool.h"
#include "support/phantom.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Batch : public CommandTest {
 protected:
  static Words batch(const Words& options = {}, const std::string& output = "out") {
    return Words{"batch", "study.csv", "-o", output} + with_motion(options);
  }

  /// Rows r0, r1 and so on, whose fields all differ.
  void save_sweep(int rows) const {
    std::string text = "name,fixed,moving,lambda\n";
    for (int row = 0; row < rows; ++row)
      text += "r" + std::to_string(row) + ",fixed.nii,moving.nii," + std::to_string(row + 1) + "\n";
    save("study.csv", text);
  }

  Cells results(const std::string& column) const {
    const Table table =
        parse_table(contents_of(folder / "out/results.csv"),
                    {[](const Cells& cells) { return cells.size() > 9 && cells[0] == "name"; }, {}, ""});
    Cells cells;
    for (const TableRow& row : table.rows)
      cells.push_back(row[std::ranges::find(table.header, column) - table.header.begin()]);
    return cells;
  }

  /// Every file, hidden ones too; without the content of those that hold times.
  Files tree(const std::string& output) const {
    Files digests;
    for (const auto& entry : fs::recursive_directory_iterator(folder / output)) {
      const bool repeats = entry.is_regular_file() && entry.path().extension() != ".json";
      digests[fs::relative(entry, folder / output)] = std::hash<std::string>{}(repeats ? contents_of(entry) : "");
    }
    return digests;
  }

  bool equals_register(const std::string& row, const Words& options) const {
    EXPECT_TRUE(succeeded(voxflow(registration(options))));
    return contents_of(folder / "field.nii") == contents_of(folder / "out" / row / "field.nii");
  }
};

TEST_F(Batch, ChoosesForEachRowByDefault) {
  Volume negative = Texture().sample(centered_grid({20, 18, 16}));
  for (float& value : negative.writable()) value = -value;
  save("negative.nii", negative);
  save("study.csv", "name,fixed,moving\nnegative,fixed.nii,negative.nii\nsame,fixed.nii,moving.nii\n");
  ASSERT_TRUE(succeeded(voxflow({"batch", "study.csv", "-o", "out", "--require", "good"})));
  EXPECT_THAT(contents_of(folder / "out/negative/run.json"), HasSubstr(R"("choice": "multimodal")"));
  EXPECT_TRUE(equals_register("same", {"--preset", "auto"}));
}

TEST_F(Batch, GivesTheBitsOfRegister) {
  Volume mask(centered_grid({10, 18, 16}));
  std::ranges::fill(mask.writable(), 1);
  save("mask.nii", mask);
  save("study.csv",
       "\xEF\xBB\xBFMy sweep;;\r\nName;Fixed;Moving;Fixed mask;preset;lambda;warps\r\n"
       "plain;fixed.nii;moving.nii\r\n;;;\r\n"
       "masked;fixed.nii;moving.nii;mask.nii;;2,5;3,2\r\n"
       "classic;fixed.nii;moving.nii;;classic\r\n");
  ASSERT_TRUE(succeeded(voxflow(batch({"--lambda", "7"}))));
  EXPECT_TRUE(equals_register("plain", {"--lambda", "7"}));
  EXPECT_TRUE(equals_register("masked", {"--fixed-mask", "mask.nii", "--lambda", "2.5", "--warps", "3,2"}));
  EXPECT_TRUE(equals_register("classic", {"--preset", "classic", "--lambda", "7"}));
  EXPECT_THAT(results("preset"), ElementsAre("", "", "classic"));
}

TEST_F(Batch, WarpsLabelsAndScoresEach) {
  // The second slab is as thick in both maps, and the first twice as thick in the moving one.
  const auto save_slabs = [&](const std::string& name, int first_end) {
    Volume labels(centered_grid({20, 18, 16}));
    for (std::size_t at = 0; at < labels.grid.voxels(); ++at) {
      const auto x = static_cast<int>(at % 20);
      labels.writable()[at] = x >= 2 && x < first_end ? 10 : x >= 12 && x < 16 ? 9 : 0;
    }
    save(name, labels);
  };
  save_slabs("thin.nii", 5);
  save_slabs("thick.nii", 8);
  save("study.csv",
       "name,fixed,moving,fixed_labels,moving_labels\nscored,fixed.nii,fixed.nii,thin.nii,thick.nii\n"
       "atlas,fixed.nii,moving.nii,,thick.nii\nbare,fixed.nii,moving.nii\n");
  EXPECT_EQ(voxflow(batch()).status, 3);
  EXPECT_THAT(results("message"), ElementsAre("", HasSubstr("or --warped-labels"), ""));
  EXPECT_EQ(voxflow(batch({"--warped-labels"})).status, 3);
  EXPECT_THAT(results("message"), ElementsAre("", "", HasSubstr("need moving_labels")));
  EXPECT_THAT(results("dice_label_9"), ElementsAre("1.000000", "", ""));
  EXPECT_THAT(results("dice_label_10"), ElementsAre("0.666667", "", ""));
  EXPECT_THAT(contents_of(folder / "out/results.csv"), HasSubstr("message,dice_label_9,dice_label_10"));
  ASSERT_TRUE(succeeded(
      voxflow({"apply", "out/atlas/field.nii", "thick.nii", "-o", "applied.nii.gz", "--interpolation", "label"})));
  EXPECT_EQ(contents_of(folder / "out/atlas/warped_labels.nii.gz"), contents_of(folder / "applied.nii.gz"));
}

TEST_F(Batch, RecordsBadRowsAndGoesOn) {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"lost,fixed.nii,<b>.nii", "<b>.nii"},
      {"../escape,fixed.nii,moving.nii", "line 3: the name '../escape'"},
      {(folder / "absolute").string() + ",fixed.nii,moving.nii", "cannot be a folder's"},
      {"..,fixed.nii,moving.nii", "cannot be a folder's"},
      {"index.html,fixed.nii,moving.nii", "cannot be a folder's"},
      {"two\twords,fixed.nii,moving.nii", "no slash, tab, line break"},
      {"LOST,fixed.nii,moving.nii", "taken by line 2"},
      {",fixed.nii,moving.nii", "name is empty"},
      {"range,fixed.nii,moving.nii,-1", "lambda is '-1'"},
      {"grouped,fixed.nii,moving.nii,\"1,000\"", "thousands"},
      {"half,fixed.nii,moving.nii,,fixed.nii", "both or neither"},
      {"wide,fixed.nii,moving.nii,1,,5,3", "7 cells"},
      {"=<i>#good,fixed.nii,moving.nii,,,@home", ""}};
  std::string text = "name,fixed,moving,lambda,fixed_labels,site\n";
  for (const auto& [row, message] : rows) text += row + "\n";
  save("study.csv", text);
  Files before = files();
  const Outcome outcome = voxflow(batch());
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("1 registered, 0 done before, 12 with errors"));
  EXPECT_THAT(outcome.err, HasSubstr("the column 'site' is no input or option"));
  const Cells messages = results("message");
  ASSERT_EQ(messages.size(), rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) EXPECT_THAT(messages[row], HasSubstr(rows[row].second));
  EXPECT_EQ(results("name").back(), "'=<i>#good");
  EXPECT_EQ(results("site").back(), "'@home");
  const std::string page = contents_of(folder / "out/index.html");
  EXPECT_THAT(page, Not(testing::AnyOf(HasSubstr("<i>"), HasSubstr("<b>"))));
  EXPECT_THAT(page, HasSubstr("href=\"%3D%3Ci%3E%23good/field.nii\""));
  before["out"] = std::hash<std::string>{}("");
  EXPECT_EQ(files(), before);
}

TEST_F(Batch, NamesARowThatLikelyFailedEvenIfQuiet) {
  const Grid grid = centered_grid({20, 18, 16});
  save("blank.nii", Volume(grid));
  save("study.csv", "name,fixed,moving\nfine,fixed.nii,moving.nii\nblank,fixed.nii,blank.nii\n");
  EXPECT_THAT(voxflow(batch({"-q"})).err, testing::AllOf(HasSubstr("blank: failed"), Not(HasSubstr("fine"))));
}

TEST_F(Batch, RefusesWhatConcernsAllRows) {
  save_sweep(1);
  for (const char* shard : {"0/2", "3/2", "1", "1/0"}) EXPECT_TRUE(refuses(batch({"--shard", shard}), 2, {"--shard"}));
  EXPECT_TRUE(refuses(batch({"--preset", "none"}), 2, {"preset"}));
  EXPECT_TRUE(refuses(batch({}, "fixed.nii"), 3, {"fixed.nii"}));
  save("study.csv", "name,fixed\na,fixed.nii\n");
  EXPECT_TRUE(refuses(batch(), 3, {"study.csv", "name, fixed and moving"}));
  save("study.csv", "name,fixed,moving,Fixed\na,b,c,d\n");
  EXPECT_TRUE(refuses(batch(), 3, {"two columns named 'fixed'"}));
  save("study.csv", "a,fixed.nii,moving.nii\nname,fixed,moving\nz,fixed.nii,moving.nii\n");
  EXPECT_TRUE(refuses(batch(), 3, {"study.csv", "line 1 names a volume"}));
}

TEST_F(Batch, KeepsTheInputsOfOtherRows) {
  fs::create_directories(folder / "out/a");
  fs::copy(folder / "moving.nii", folder / "out/a/warped.nii");
  save("study.csv", "name,fixed,moving\na,fixed.nii,moving.nii\nb,fixed.nii,out/a/warped.nii\n");
  EXPECT_THAT(voxflow(batch({"--warped"})).err, HasSubstr("would overwrite an input"));
  EXPECT_THAT(results("status"), ElementsAre("error", "done"));
  EXPECT_EQ(contents_of(folder / "out/a/warped.nii"), contents_of(folder / "moving.nii"));
}

TEST_F(Batch, RedoesOnlyWhatChanged) {
  const auto rerun = [&](const Words& options = {}) { return voxflow(batch(options)).err; };
  const std::string top = "name,fixed,moving,lambda\na,fixed.nii,moving.nii\n";
  save("study.csv", top + "b,fixed.nii,other.nii\n");
  EXPECT_THAT(rerun(), HasSubstr("1 registered, 0 done before, 1 with errors"));
  fs::copy(folder / "moving.nii", folder / "other.nii");
  EXPECT_THAT(rerun(), HasSubstr("1 registered, 1 done before, 0 with errors"));
  EXPECT_FALSE(fs::exists(folder / "out/b/error.json"));
  EXPECT_THAT(rerun({"--device", "none is needed"}), HasSubstr("0 registered, 2 done before"));
  save("other.nii", contents_of(folder / "fixed.nii"));
  EXPECT_THAT(rerun(), HasSubstr("[1/1] b"));
  save("study.csv", top + "b,fixed.nii,other.nii,3\n");
  EXPECT_THAT(rerun(), HasSubstr("[1/1] b"));
  fs::remove(folder / "out/a/field.nii");
  save("out/b/done.json", "{\"format_ver");
  EXPECT_THAT(rerun(), HasSubstr("2 registered"));
  EXPECT_THAT(rerun({"--warped"}), HasSubstr("2 registered"));
  EXPECT_TRUE(fs::exists(folder / "out/a/warped.nii"));
  save("out/b/done.json", "{\"format_version\": 2}");
  EXPECT_THAT(rerun({"--lambda", "9"}), HasSubstr("done.json: format_version is 2"));
  EXPECT_FALSE(fs::exists(folder / "out/a/warped.nii"));
}

TEST_F(Batch, SeesASwapOfFilesWithOneSizeAndTime) {
  save_sweep(1);
  fs::last_write_time(folder / "moving.nii", fs::last_write_time(folder / "fixed.nii"));
  ASSERT_TRUE(succeeded(voxflow(batch())));
  fs::rename(folder / "fixed.nii", folder / "aside.nii");
  fs::rename(folder / "moving.nii", folder / "fixed.nii");
  fs::rename(folder / "aside.nii", folder / "moving.nii");
  ASSERT_TRUE(succeeded(voxflow(batch())));
  EXPECT_TRUE(equals_register("r0", {"--lambda", "1"}));
}

TEST_F(Batch, WritesAndScoresCoarserFields) {
  save("origin.txt", "0 0 0\n");
  save("right.txt", "0.8 -0.5 0.6\n");
  save("study.csv", "name,fixed,moving,fixed_points,moving_points\na,fixed.nii,moving.nii,origin.txt,right.txt\n");
  ASSERT_TRUE(succeeded(voxflow(batch({"--coordinates", "lps"}))));
  ASSERT_TRUE(succeeded(voxflow(batch({"--coordinates", "lps", "--field-spacing", "3"}))));
  EXPECT_TRUE(equals_register("a", {"--field-spacing", "3"}));
  EXPECT_LT(std::stod(results("landmark_error_mm_after")[0]), 0.1);
}

TEST_F(Batch, PlansItsMemoryAndKeepsToALimit) {
  const auto host_bytes = [&](const Words& arguments) {
    const std::string text = voxflow(arguments + Words{"--dry-run"}).out;
    return std::stoull(text.substr(text.find("host memory:") + 12));
  };
  save_sweep(4);
  const std::size_t one_row = host_bytes(registration());
  // The program and its driver count once, and each row's volumes on top.
  const std::size_t further_row = host_bytes(batch({"--jobs", "2"})) - one_row;
  EXPECT_GT(further_row, 2 * fs::file_size(folder / "moving.nii"));
  EXPECT_EQ(host_bytes(batch({"--jobs", "3"})), one_row + 2 * further_row);
  EXPECT_TRUE(fs::remove(folder / "moving.nii"));
  EXPECT_THAT(voxflow(batch({"--dry-run"})).err, HasSubstr("4 of the 4 rows to do cannot run"));
  EXPECT_FALSE(fs::exists(folder / "out"));

  fs::copy(folder / "fixed.nii", folder / "moving.nii");
  EXPECT_EQ(voxflow(batch({"--max-host-memory", std::to_string(one_row - 1)})).status, 3);
  EXPECT_THAT(results("message"), testing::Each(HasSubstr("too little host memory")));
  EXPECT_TRUE(succeeded(voxflow(batch({"--max-host-memory", std::to_string(one_row), "--jobs", "4"}))));
  EXPECT_THAT(voxflow(batch({"--dry-run"})).out, HasSubstr("rows to do: 0\nrows done before: 4"));
}

TEST_F(Batch, SeesAChangeInADetachedDataFile) {
  const auto raw = [&](const char* name) { return contents_of(folder / name).substr(352); };
  save("a.mhd",
       "NDims = 3\nDimSize = 20 18 16\nElementSpacing = 1 1 1\nElementType = MET_FLOAT\nElementDataFile = a.raw\n");
  save("study.csv", "name,fixed,moving\na,a.mhd,a.mhd\n");
  for (const char* source : {"fixed.nii", "moving.nii"}) {
    save("a.raw", raw(source));
    EXPECT_THAT(voxflow(batch()).err, HasSubstr("1 registered"));
  }
}

TEST_F(Batch, ScoresRowsAndShowsTheWorstFirst) {
  Volume labels(centered_grid({20, 18, 16}));
  for (std::size_t voxel = 0; voxel < labels.grid.voxels(); ++voxel)
    labels.writable()[voxel] = voxel % 20 / 4 == 2 ? 7 : 0;
  save("fixed_labels.nii", labels);
  labels.grid.origin[0] += 1;
  save("moving_labels.nii", labels);
  fs::create_directory(folder / "lists");
  save("lists/origin.txt", "0 0 0\n");
  save("lists/right.txt", "-0.8 0.5 0.6\n");
  save("lists/wrong.txt", "-0.8 0.5 4.6\n");
  save("lists/two.txt", "0 0 0\n1 1 1\n");
  save("lists/study.csv",
       "name,fixed,moving,fixed_points,moving_points,fixed_labels,moving_labels\n"
       "right,../fixed.nii,../moving.nii,origin.txt,right.txt,../fixed_labels.nii,../moving_labels.nii\n"
       "wrong,../fixed.nii,../moving.nii,origin.txt,wrong.txt\n"
       "uneven,../fixed.nii,../moving.nii,origin.txt,two.txt\n");
  EXPECT_EQ(voxflow({"batch", "lists/study.csv", "-o", "out", "--coordinates", "ras", "--report"}).status, 3);
  EXPECT_THAT(contents_of(folder / "out/right/report.html"), HasSubstr("\"before_contours\":"));
  EXPECT_THAT(contents_of(folder / "out/wrong/report.html"), Not(HasSubstr("\"before_contours\":")));
  EXPECT_NEAR(std::stod(results("landmark_error_mm_before")[0]), norm(true_shift), 1e-6);
  EXPECT_LT(std::stod(results("landmark_error_mm_after")[0]), 0.1);
  EXPECT_NEAR(std::stod(results("landmark_error_mm_after")[1]), 4, 0.1);
  EXPECT_THAT(results("dice_before"), ElementsAre("0.750000", "", ""));
  EXPECT_GT(std::stod(results("dice_after")[0]), 0.9);
  EXPECT_THAT(results("message")[2], HasSubstr("has 2 point(s)"));
  EXPECT_THAT(contents_of(folder / "out/index.html"), testing::ContainsRegex("<th>uneven<.*<th>wrong<.*<th>right<"));
}

TEST_F(Batch, ShardsAndDevicesShareTheRows) {
  save_sweep(6);
  ASSERT_TRUE(succeeded(voxflow(batch({"--device", "0,0"}, "whole"))));
  ASSERT_TRUE(succeeded(voxflow(batch({"--shard", "2/3"}))));
  EXPECT_THAT(results("status"), ElementsAre("pending", "done", "pending", "pending", "done", "pending"));
  Process first(command(batch({"--shard", "1/3"})));
  Process twin(command(batch({"--shard", "1/3"})));
  Process third(command(batch({"--shard", "3/3"})));
  for (Process* shard : {&first, &twin, &third}) EXPECT_TRUE(succeeded(shard->wait()));
  EXPECT_EQ(tree("out"), tree("whole"));
}

TEST_F(Batch, KilledAtRandomMomentsEndsAsAnUnbrokenRun) {
  constexpr int rows = 24;
  save_sweep(rows);
  ASSERT_TRUE(succeeded(voxflow(batch({}, "whole"))));
  std::mt19937 random(1);
  for (int row = 0; row < rows; row += 4) {
    const Process killed(command(batch()));
    const fs::path field = folder / "out" / ("r" + std::to_string(row)) / "field.nii";
    for (int wait = 0; wait < 600'000 && !fs::exists(field); ++wait)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (row % 8 == 0 ? 500 : 20'000)));
  }
  // As a kill in the middle of a write leaves it.
  fs::remove(folder / "out/r0/done.json");
  save("out/r0/.voxflow-0123456789abcdef.part", "half a field");
  ASSERT_TRUE(succeeded(voxflow(batch())));
  EXPECT_EQ(tree("out"), tree("whole"));
}

TEST_F(Batch, ADeviceThatFailsInARowIsStartedAfresh) {
  const std::string preload = "LD_PRELOAD=" OPENCL_FAULTS_LIBRARY;
  save_sweep(1);
  ASSERT_TRUE(succeeded(voxflow(batch({}, "filling the cache"))));
  ASSERT_TRUE(succeeded(voxflow(batch({}, "counting"), {preload, "OPENCL_CALL_LOG=calls"})));
  const std::string calls = contents_of(folder / "calls");
  const auto last_launch = std::count(calls.begin(), calls.begin() + calls.rfind("clEnqueueNDRangeKernel"), '\n');
  save_sweep(2);
  EXPECT_EQ(voxflow(batch({"--jobs", "1"}), {preload, "OPENCL_FAIL_CALL=" + std::to_string(last_launch)}).status, 4);
  EXPECT_THAT(results("status"), ElementsAre("error", "done"));
  EXPECT_TRUE(equals_register("r1", {"--lambda", "2"}));
}

TEST_F(Batch, GoesOnAfterAFirstRowThatDoesNotFitTheDevice) {
  save("study.csv", "name,fixed,moving,preset\nr0,fixed.nii,moving.nii,followup\nr1,fixed.nii,moving.nii,motion\n");
  const Outcome outcome = voxflow(batch({"--jobs", "1", "--max-memory", "3M"}));
  EXPECT_THAT(outcome.err, HasSubstr("too little device memory"));
  EXPECT_THAT(results("status"), ElementsAre("error", "done")) << outcome;
}

TEST_F(Batch, StopsWhenNoDeviceStarts) {
  save_sweep(3);
  const Outcome outcome = voxflow(batch({"--device", "0,0", "--max-memory", "1K"}));
  EXPECT_EQ(outcome.status, 4) << outcome;
  EXPECT_THAT(outcome.err, HasSubstr("going on without device 0"));
  EXPECT_THAT(results("status"), ElementsAre("pending", "pending", "pending"));
}

TEST(BatchDevices, AreAllGpusLikeTheBest) {
  const auto device = [](int number, const char* platform, bool is_gpu, bool is_integrated) {
    DeviceInfo info;
    std::tie(info.number, info.platform, info.is_gpu, info.shares_host_memory) =
        std::tuple(number, platform, is_gpu, is_integrated);
    return info;
  };
  const std::vector all{device(0, "PoCL", false, true), device(1, "Intel", true, true),
                        device(2, "NVIDIA", true, false), device(3, "NVIDIA", true, false)};
  const auto numbers = [](const std::vector<DeviceInfo>& devices, const std::string& selectors) {
    std::vector<int> chosen;
    for (const DeviceInfo& info : choose_devices(devices, selectors)) chosen.push_back(info.number);
    return chosen;
  };
  EXPECT_THAT(numbers(all, "auto"), ElementsAre(2, 3));
  EXPECT_THAT(numbers(all, "3"), ElementsAre(3));
  EXPECT_THAT(numbers(all, "intel,2"), ElementsAre(1, 2));
  EXPECT_THAT(numbers({all[0]}, "auto"), ElementsAre(0));

  // ROCm lists a processor's graphics beside the cards, and does not always say that they share its memory.
  std::vector rocm{device(0, "AMD", true, false), device(1, "AMD", true, true), device(2, "AMD", true, false),
                   device(3, "AMD", true, false)};
  for (int number = 0; const int units : {48, 20, 1, 30}) rocm[number++].compute_units = units;
  EXPECT_THAT(numbers(rocm, "auto"), ElementsAre(0, 3));
}

}  // namespace
}  // namespace voxflow
