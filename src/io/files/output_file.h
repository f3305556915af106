#pragma once

#include <filesystem>
#include <list>
#include <optional>
#include <vector>

#include "io/files/input_watch.h"
#include "os/descriptor.h"
#include "os/staged_file.h"

namespace voxflow {

/// The files that one job writes. They appear under their names on `commit`, and not at all without it.
///
/// A symbolic link is followed and stays a link. A device, a pipe or /dev/stdout gets its bytes on `commit`.
/// Different outputs may be staged and written on different threads.
class Outputs {
 public:
  /// Throws a DataError for an output that cannot be written, is named twice, is read with one of the inputs, or has
  /// a NIfTI twin. The inputs must stay as they are from now on; an empty name among them means nothing.
  Outputs(const std::vector<std::filesystem::path>& outputs, const std::vector<std::filesystem::path>& inputs);

  /// An empty file to write in place of `final`, which must be one of the outputs.
  std::filesystem::path stage(const std::filesystem::path& final);

  /// The file that `stage` gave for `final`; empty for a device or a pipe.
  std::filesystem::path staged_file(const std::filesystem::path& final) const;

  /// Throws a DataError if an input has changed. All are in memory by now, so later changes do no harm.
  void release_inputs();

  /// Releases the inputs, and publishes what was staged.
  void commit();

 private:
  struct Output {
    std::filesystem::path name;
    std::filesystem::path target;  ///< Where the name's links lead.
    bool is_stream = false;
    std::optional<StagedFile> file;
    std::optional<Descriptor> stream_content;
  };

  void refuse_twins() const;

  std::list<Output> outputs_;
  InputWatch inputs_;
};

/// Throws a DataError if reading one of `inputs` reads one of `outputs`, under that name or another.
void refuse_overwriting_inputs(const std::vector<std::filesystem::path>& outputs,
                               const std::vector<std::filesystem::path>& inputs);

/// Throws a DataError if writing `output` would put a.nii beside a.nii.gz, for both of which ITK reads the voxels of
/// a.nii.
void refuse_nifti_twin(const std::filesystem::path& output);

/// Throws a DataError that names the first of `endings` if it has another. Without any, it may be a pipe or a device.
void require_ending(const std::filesystem::path& output, std::string_view what,
                    const std::vector<std::string>& endings);

/// Whether what is written to `path` is thrown away.
bool is_null_device(const std::filesystem::path& path);

}  // namespace voxflow
