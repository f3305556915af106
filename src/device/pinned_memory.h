#pragma once

#include <span>

#include "device/opencl.h"

namespace voxflow {

/// Host memory that the driver has locked, so that a transfer needs no copy of the driver's own.
class PinnedMemory {
 public:
  /// The queue must outlive it.
  PinnedMemory(const cl::Context& context, const cl::CommandQueue& queue, std::size_t size)
      : queue_(queue),
        buffer_(context, CL_MEM_ALLOC_HOST_PTR, size),
        bytes_(
            static_cast<std::byte*>(queue.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, size)),
            size) {}
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory() {
    clEnqueueUnmapMemObject(queue_(), buffer_(), bytes_.data(), 0, nullptr, nullptr);
    clFinish(queue_());
  }

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  const cl::CommandQueue& queue_;
  cl::Buffer buffer_;
  std::span<std::byte> bytes_;
};

}  // namespace voxflow
