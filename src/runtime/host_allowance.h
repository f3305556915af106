#pragma once

#include <condition_variable>
#include <mutex>

namespace voxflow {

/// Host memory that the jobs of several threads share.
class HostAllowance {
 public:
  explicit HostAllowance(std::size_t bytes) : free_(bytes) {}

  class Share {
   public:
    /// Waits until so much is free. It must be no more than there is in all.
    Share(HostAllowance& allowance, std::size_t bytes) : allowance_(allowance), bytes_(bytes) {
      std::unique_lock lock(allowance.mutex_);
      allowance.freed_.wait(lock, [&] { return bytes <= allowance.free_; });
      allowance.free_ -= bytes;
    }
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() {
      const std::scoped_lock lock(allowance_.mutex_);
      allowance_.free_ += bytes_;
      allowance_.freed_.notify_all();
    }

   private:
    HostAllowance& allowance_;
    std::size_t bytes_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t free_;
};

}  // namespace voxflow
