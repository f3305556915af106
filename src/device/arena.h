#pragma once
// Work that leases its memory is first rehearsed, which finds the buffers that it needs. An arena then allocates them
// at once, and lends them in turn. The queue is in order, so a buffer can be lent again while kernels still use it.

#include <functional>

#include "device/tiler.h"

namespace voxflow {

struct ArenaPlan {
  std::vector<std::size_t> buffers;  ///< Their sizes.
  DeviceNeed need;                   ///< With what the work allocates for itself.
};

/// While it lives, Device::lease() takes its buffers, and costs no call to the driver.
class Arena {
 public:
  /// Throws a DeviceError, before it allocates anything, if the device has too little memory.
  Arena(Device& device, const ArenaPlan& plan);
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

 private:
  friend class Device;

  /// The smallest idle buffer that is large enough. One is made if the plan did not foresee the lease.
  Buffer lend(std::size_t bytes);
  void drop_idle_buffers();

  Device& device_;
  Arena* outer_;
  std::vector<Buffer> buffers_;  ///< In order of size.
};

/// Records the leases of work that a device only pretends to do: it builds, launches and moves nothing, and a read
/// leaves its target as it is.
class Rehearsal {
 public:
  static ArenaPlan plan(Device& device, const std::function<void()>& work);

  ~Rehearsal();
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;

 private:
  friend class Device;

  struct Lease {
    std::size_t bytes;
    std::weak_ptr<Buffer::Handle> handle;
    std::size_t end = SIZE_MAX;  ///< The number of the first lease after its return.
  };

  explicit Rehearsal(Device& device);
  void record(const Buffer& buffer);
  bool replay();

  Device& device_;
  Rehearsal* outer_;
  std::vector<Lease> leases_;
  std::vector<std::size_t> open_;   ///< The numbers of the leases that are not yet returned.
  std::vector<std::size_t> sizes_;  ///< Largest first.
  DeviceNeed allocated_;
};

}  // namespace voxflow
