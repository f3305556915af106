#pragma once

#include <gmock/gmock.h>

#include <fstream>
#include <numeric>
#include <sstream>

#include "io/image/read.h"
#include "support/full_run.h"
#include "support/scratch_folder.h"
#include "support/voxels.h"

namespace voxflow {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

template <typename Value>
std::string bytes_of(const std::vector<Value>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value)};
}

template <typename Value = float>
std::vector<Value> ramp(std::size_t count, Value first = 0) {
  std::vector<Value> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

inline std::string replaced(std::string text, const std::string& part, const std::string& by) {
  return text.replace(text.find(part), part.size(), by);
}

inline std::string content_of(const fs::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

/// The message of the DataError that `work` throws.
inline std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const DataError& error) {
    return error.what();
  }
  return "no error";
}

inline void expect_same_grid(const Grid& actual, const Grid& expected, double tolerance = 1e-6) {
  EXPECT_EQ(actual.size, expected.size);
  EXPECT_LE(norm(actual.origin - expected.origin), tolerance * (1 + norm(expected.origin)));
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_NEAR(actual.spacing[axis] / expected.spacing[axis], 1, tolerance) << "axis " << axis;
    EXPECT_LE(norm(actual.direction.column(axis) - expected.direction.column(axis)), tolerance) << "axis " << axis;
  }
}

class FileTest : public testing::Test {
 protected:
  fs::path save(const fs::path& name, const std::string& content) const {
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name, std::ios::binary) << content;
    return folder / name;
  }

  Volume read(const fs::path& path, const ReadOptions& options = {}) {
    warnings.clear();
    return read_volume(path, options, warn);
  }

  /// Why `path` is refused; the message must name it.
  std::string refusal(const fs::path& path, const ReadOptions& options = {}) {
    return naming(path, error_of([&] { read(path, options); }));
  }

  std::string field_refusal(const fs::path& path) {
    return naming(path, error_of([&] { read_field(path, warn); }));
  }

  /// Wherever the file is cut, it is refused or has lost nothing.
  void expect_no_silent_truncation(const fs::path& file, const fs::path& input) {
    const Volume whole = read(input);
    for (std::size_t size = fs::file_size(file); size-- > 0;) {
      // Each read of a DICOM file starts a process.
      if (!is_full_run() && file.extension() == ".dcm" && size % 13 != 0) continue;
      fs::resize_file(file, size);
      Volume cut;
      if (error_of([&] { cut = read(input); }) == "no error") {
        ASSERT_EQ(cut.grid, whole.grid) << file << " cut to " << size;
        ASSERT_EQ(voxels_of(cut), voxels_of(whole)) << file << " cut to " << size;
      }
    }
  }

  ScratchFolder folder;
  std::vector<std::string> warnings;
  Warn warn = [this](const std::string& message) { warnings.push_back(message); };

 private:
  static std::string naming(const fs::path& path, const std::string& message) {
    EXPECT_THAT(message, testing::StartsWith(path.string() + ": "));
    return message.substr(std::min(message.size(), path.string().size()));
  }
};

}  // namespace voxflow
