#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "io/files/input_file.h"
#include "os/scratch_file.h"

namespace voxflow {

/// Unpacks gzip or zlib data into a scratch file on a thread of its own, so that its start is of use before its end
/// is there. Each call throws the fault that has ended the unpacking, if one has.
class UnpackedCopy {
 public:
  /// More than `most_bytes` are a fault.
  UnpackedCopy(const InputFile& packed, std::size_t most_bytes, const std::filesystem::path& folder);

  /// Waits for so many bytes, and says whether the data has them.
  bool wait_for(std::size_t bytes);
  /// Waits for the end. Only then is the checksum verified.
  std::size_t whole_length();
  /// Of what was waited for.
  Bytes read(std::size_t offset, std::size_t size) const { return scratch_.read(offset, size); }

 private:
  void unpack(const InputFile& packed, std::size_t most_bytes, const std::stop_token& stop);
  void append(ByteSpan piece);

  ScratchFile scratch_;
  std::mutex mutex_;
  std::condition_variable progress_;
  std::size_t length_ = 0;
  bool has_ended_ = false;
  std::exception_ptr fault_;
  std::jthread unpacking_;  ///< Last, so that it ends first.
};

}  // namespace voxflow
