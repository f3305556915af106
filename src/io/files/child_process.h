#pragma once

#include <sys/resource.h>

#include <functional>
#include <string>
#include <vector>

namespace voxflow {

struct ChildReply {
  bool failed = true;
  std::string text = "is damaged: the library that decodes it crashed";

  /// What the task returned. Throws a FileFault if it threw, or ended its process.
  const std::string& get() const;
};

/// Calls `task(0)` to `task(count - 1)` in forked processes, for libraries that abort on bad input. Only the replies
/// and `Bytes::shared` memory come back. A crash fails later tasks too, so look at the replies in order.
std::vector<ChildReply> run_in_children(std::size_t count, const std::function<std::string(std::size_t)>& task);

/// While it lives, the process can take only `bytes` more memory. For a child, which has no other work to starve.
class MemoryAllowance {
 public:
  explicit MemoryAllowance(std::size_t bytes);
  MemoryAllowance(const MemoryAllowance&) = delete;
  MemoryAllowance& operator=(const MemoryAllowance&) = delete;
  ~MemoryAllowance();

 private:
  rlimit earlier_{};
};

}  // namespace voxflow
