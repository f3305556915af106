#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "cli/support/process.h"
#include "core/image/volume.h"
#include "support/scratch_folder.h"

namespace voxflow {

/// Empty if there is no such file.
std::string contents_of(const std::filesystem::path& file);

/// A prefix that makes file permissions bind root too.
Words bound_by_permissions();

/// Adds the fastest preset, unless the options name another or a config.
Words with_motion(const Words& options = {});

/// A prefix that moves the user's cache.
std::string cache_at(const std::filesystem::path& folder);

testing::AssertionResult succeeded(const Outcome& outcome);

/// Runs the real program in a folder of its own, which starts with a small pair: fixed.nii and moving.nii.
class CommandTest : public testing::Test {
 protected:
  using Files = std::map<std::string, std::size_t>;

  CommandTest();

  /// `prefix` holds NAME=VALUE settings, and then any program that is to run voxflow.
  Words command(const Words& arguments, const Words& prefix = {}) const;
  Outcome voxflow(const Words& arguments, const Words& prefix = {}) const;
  /// The arguments that register the pair, into field.nii.
  static Words by_default(const Words& options = {});
  /// The same with_motion(), for tests that need just any registration.
  static Words registration(const Words& options = {});

  void save(const std::string& name, const Volume& volume) const;
  void save(const std::string& name, const std::string& bytes) const;
  Field load_field(const std::string& name = "field.nii") const;
  /// Registers the pair, and gives the --json report.
  nlohmann::json report_of(const Words& options, const Words& prefix = {}) const;
  /// A digest of each file in the folder, hidden ones too.
  Files files() const;

  /// Whether the run gave this exit code and one line on stderr with all of `phrases`, and left the files `before`.
  testing::AssertionResult refused(const Outcome& outcome, const Files& before, int status, const Words& phrases) const;
  testing::AssertionResult refuses(const Words& arguments, int status, const Words& phrases,
                                   const Words& prefix = {}) const;

  /// Copies the kernels that registration() needs into an empty cache folder, and lists them, smallest first.
  std::vector<std::filesystem::path> fill_cache(const std::filesystem::path& cache) const;

  /// moving(x + true_shift) = fixed(x).
  static constexpr Vec3 true_shift{0.8, -0.5, 0.6};
  ScratchFolder folder;
};

}  // namespace voxflow
