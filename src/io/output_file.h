#pragma once

#include <filesystem>
#include <list>
#include <optional>
#include <vector>

#include "io/descriptor.h"
#include "io/staged_file.h"

namespace voxflow {

/// The files that one job writes. They appear under their names on `commit`, and not at all without it.
///
/// A symbolic link is followed and stays a link. A device, a pipe or /dev/stdout gets its bytes on `commit`.
/// Different outputs may be staged and written on different threads.
class Outputs {
 public:
  /// Throws a DataError for an output that cannot be written, is named twice, or is read with one of the inputs.
  Outputs(const std::vector<std::filesystem::path>& outputs, const std::vector<std::filesystem::path>& inputs);

  /// An empty file to write in place of `final`, which must be one of the outputs.
  std::filesystem::path stage(const std::filesystem::path& final);

  /// Publishes what was staged.
  void commit();

 private:
  struct Output {
    std::filesystem::path name;
    std::filesystem::path target;  ///< Where the name's links lead.
    bool is_stream = false;
    std::optional<StagedFile> file;
    std::optional<Descriptor> stream_content;
  };

  std::list<Output> outputs_;
};

/// Whether what is written to `path` is thrown away.
bool is_null_device(const std::filesystem::path& path);

}  // namespace voxflow
