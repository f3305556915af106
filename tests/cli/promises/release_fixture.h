#pragma once

#include <sstream>

#include "cli/support/command_fixture.h"

namespace voxflow {

inline Words pieces_of(const std::string& text, char separator) {
  Words pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, separator);) pieces.push_back(piece);
  return pieces;
}

/// Runs the program in a copy of what release 0.1.0 wrote; see record_release.py.
class ReleaseTest : public CommandTest {
 protected:
  using Json = nlohmann::ordered_json;

  ReleaseTest() { std::filesystem::copy(release, folder.path(), std::filesystem::copy_options::recursive); }

  static Json json_in(const std::filesystem::path& file) { return Json::parse(contents_of(file)); }

  static Words old_batch(const Words& options = {}) {
    return Words{"batch", "inputs/study.csv", "-o", "batch", "--config", "stored/every_key.ini", "--warped"} + options;
  }

  const std::filesystem::path release = RELEASE_FOLDER;
};

}  // namespace voxflow
