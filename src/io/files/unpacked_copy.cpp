#include "io/files/unpacked_copy.h"

#include <future>
#include <limits>

#include "io/files/file_fault.h"
#include "io/files/gzip.h"

namespace voxflow {

UnpackedCopy::UnpackedCopy(const InputFile& packed, std::size_t most_bytes, const std::filesystem::path& folder)
    : scratch_(folder), unpacking_([=, this](const std::stop_token& stop) {
        std::exception_ptr fault;
        try {
          unpack(packed, most_bytes, stop);
        } catch (...) {
          fault = std::current_exception();
        }
        const std::scoped_lock lock(mutex_);
        fault_ = fault;
        has_ended_ = true;
        progress_.notify_all();
      }) {}

void UnpackedCopy::unpack(const InputFile& packed, std::size_t most_bytes, const std::stop_token& stop) {
  std::size_t length = 0;
  std::vector<std::byte> due;
  // Writing a piece takes a third as long as inflating the next.
  std::future<void> writing;
  inflate_in_pieces(packed, [&](ByteSpan piece) {
    if (stop.stop_requested()) throw FileFault("is not needed any more");
    length += piece.size();
    if (length > most_bytes) throw FileFault("its compressed data is far longer than its header says");
    if (writing.valid()) writing.get();
    due.assign(piece.begin(), piece.end());
    writing = std::async(std::launch::async | std::launch::deferred, [&] { append(due); });
  });
  writing.get();
}

void UnpackedCopy::append(ByteSpan piece) {
  try {
    scratch_.file().write(piece);
  } catch (const std::system_error& error) {
    throw FileFault("its unpacked copy among the outputs {}", error.what());
  }
  const std::scoped_lock lock(mutex_);
  length_ += piece.size();
  progress_.notify_all();
}

bool UnpackedCopy::wait_for(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  progress_.wait(lock, [&] { return has_ended_ || length_ >= bytes; });
  if (fault_) std::rethrow_exception(fault_);
  return length_ >= bytes;
}

std::size_t UnpackedCopy::whole_length() {
  wait_for(std::numeric_limits<std::size_t>::max());
  return length_;
}

}  // namespace voxflow
