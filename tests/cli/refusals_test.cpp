#include "cli/support/command_fixture.h"

namespace voxflow {
namespace {

using Refusal = CommandTest;

TEST_F(Refusal, MissingInput) {
  EXPECT_TRUE(refuses({"register", "absent.nii", "moving.nii", "-o", "field.nii"}, 3, {"absent.nii: "}));
  EXPECT_TRUE(refuses({"register", "fixed.nii", "absent.mha", "-o", "field.nii"}, 3, {"absent.mha: "}));
}

TEST_F(Refusal, InputWithoutPermission) {
  permissions(folder / "moving.nii", std::filesystem::perms::none);
  EXPECT_TRUE(refuses(registration(), 3, {"moving.nii: ", "Permission denied"}, bound_by_permissions()));
}

TEST_F(Refusal, InputThatIsNoImage) {
  for (const std::string name : {"text.nii", "text.nii.gz", "text.mha", "text.nrrd", "text.docx"}) {
    save(name, std::string(1000, 'x'));
    EXPECT_TRUE(refuses({"register", name, "moving.nii", "-o", "field.nii"}, 3, {name + ": "}));
  }
}

TEST_F(Refusal, TruncatedInputLeavesAnEarlierOutput) {
  save("field.nii", "earlier");
  resize_file(folder / "moving.nii", file_size(folder / "moving.nii") - 1);
  EXPECT_TRUE(refuses(registration({"--json", "run.json"}), 3, {"moving.nii: ", "truncated"}));
}

TEST_F(Refusal, HugeHeaderUnderAMemoryCap) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot start under the cap";
#endif
  std::string nifti = contents_of(folder / "fixed.nii");
  const std::array<std::int16_t, 3> size{30000, 30000, 30000};
  constexpr std::size_t offset_of_size = 42;
  save("huge.nii", nifti.replace(offset_of_size, sizeof size, reinterpret_cast<const char*>(&size), sizeof size));
  save("huge.mha", "NDims = 3\nDimSize = 30000 30000 30000\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n1234");
  save("huge.nrrd", "NRRD0004\ntype: uchar\ndimension: 3\nsizes: 30000 30000 30000\nencoding: raw\n\n1234");
  // PoCL starts a thread for each core, and their stacks and heaps count against the cap.
  for (const std::string cores : {"2", "128"}) {
    const Words capped{"POCL_MAX_PTHREAD_COUNT=" + cores, "prlimit", "--as=1000000000"};
    for (const std::string name : {"huge.nii", "huge.mha", "huge.nrrd"}) {
      EXPECT_TRUE(refuses({"register", name, "moving.nii", "-o", "field.nii"}, 3, {name, "30000"}, capped));
      EXPECT_TRUE(refuses({"register", "fixed.nii", name, "-o", "field.nii"}, 3, {name, "30000"}, capped));
    }
  }
}

TEST_F(Refusal, BadCommand) {
  EXPECT_TRUE(refuses({}, 2, {"command is missing", "--help"}));
  EXPECT_TRUE(refuses({"regster"}, 2, {"'regster'"}));
  EXPECT_TRUE(refuses({"register", "fixed.nii", "-o", "field.nii"}, 2, {"FIXED and MOVING", "got 1"}));
  EXPECT_TRUE(refuses({"register", "fixed.nii", "moving.nii"}, 2, {"-o FIELD"}));
  EXPECT_TRUE(refuses({"devices", "stray"}, 2, {"'stray'"}));
}

TEST_F(Refusal, BadOption) {
  const std::vector<std::pair<Words, Words>> cases{
      {{"--lamda", "3"}, {"--lamda"}},
      {{"--lamb", "3"}, {"--lamb"}},
      {{"--lambda"}, {"--lambda"}},
      {{"--lambda", "-1"}, {"--lambda", "'-1'", "a number from"}},
      {{"--lambda", "nan"}, {"--lambda", "'nan'"}},
      {{"--lambda", "2,5"}, {"--lambda", "'2,5'"}},
      {{"--lambda", "2", "--lambda", "3"}, {"--lambda", "twice"}},
      {{"--warps", "3,,2"}, {"--warps", "'3,,2'"}},
      {{"--preset", "fast"}, {"'fast'", "motion"}},
      {{"--align", "centre"}, {"'centre'", "center"}},
      {{"--tile", "7x8x8"}, {"--tile", "powers of two"}},
      {{"--max-memory", "lots"}, {"--max-memory", "4G"}},
      {{"--json", ""}, {"--json"}},
      {{"--json", "--quiet"}, {"--json"}},
  };
  for (const auto& [options, phrases] : cases) EXPECT_TRUE(refuses(registration(options), 2, phrases));
}

TEST_F(Refusal, NoDevice) {
  const ScratchFolder no_drivers;
  const Words hidden{"OCL_ICD_VENDORS=" + no_drivers.path().string(), "OCL_ICD_FILENAMES="};
  EXPECT_TRUE(
      refuses(registration(), 4, {"no OpenCL device", "pip install 'voxflow[cpu]'", "pocl-opencl-icd"}, hidden));
  EXPECT_TRUE(refuses({"devices"}, 4, {"no OpenCL device"}, hidden));
  EXPECT_TRUE(refuses(registration({"--device", "abacus"}), 4, {"'abacus'", "the devices are 0: "}));
}

TEST_F(Refusal, TooLittleDeviceMemory) {
  EXPECT_TRUE(refuses(registration({"--max-memory", "10K"}), 4, {"device memory", "needs", "allows 10.0 KiB"}));
}

TEST_F(Refusal, OutputThatIsAnInput) {
  save("solver.cfg", "lambda = 3\n");
  create_symlink(folder / "fixed.nii", folder / "link.nii");
  create_hard_link(folder / "moving.nii", folder / "twin.nii");
  EXPECT_TRUE(refuses({"register", "fixed.nii", "moving.nii", "-o", "fixed.nii"}, 3, {"input fixed.nii"}));
  EXPECT_TRUE(refuses(registration({"--warped", "./moving.nii"}), 3, {"input moving.nii"}));
  EXPECT_TRUE(refuses(registration({"--warped", "twin.nii"}), 3, {"input moving.nii"}));
  EXPECT_TRUE(refuses(registration({"--jacobian", "link.nii"}), 3, {"input fixed.nii"}));
  EXPECT_TRUE(refuses(registration({"--config", "solver.cfg", "--json", "solver.cfg"}), 3, {"input solver.cfg"}));
}

TEST_F(Refusal, BadOutputBeforeAnyWork) {
  // If the work had started, the device would be the complaint.
  const Words arguments = registration({"--device", "abacus"});
  EXPECT_TRUE(refuses(arguments + Words{"--warped", "absent/warped.nii"}, 3, {"absent/warped.nii", "does not exist"}));
  EXPECT_TRUE(refuses(arguments + Words{"--warped", "warped.png"}, 3, {"warped.png", ".nii.gz"}));
  EXPECT_TRUE(refuses(arguments + Words{"--warped", "field.nii"}, 3, {"field.nii", "twice"}));
  create_directory(folder / "locked");
  permissions(folder / "locked", std::filesystem::perms::owner_read | std::filesystem::perms::owner_exec);
  EXPECT_TRUE(refuses(arguments + Words{"--json", "locked/run.json"}, 3, {"locked/run.json"}, bound_by_permissions()));
}

}  // namespace
}  // namespace voxflow
