#pragma once
// How much of the host's memory this process may use, and what happens when a driver meets that limit.

#include <cstddef>
#include <optional>
#include <string>

namespace voxflow {

struct MemoryLimit {
  std::size_t bytes;
  const char* name;  ///< Such as "ulimit -v".
};

/// The least of the machine's memory, that of the process's control group, and `ulimit_on_memory()`.
MemoryLimit host_memory_limit();

/// Nine tenths of the machine's memory, as the system needs some too, or the control group's if that is less.
std::size_t memory_to_plan_with();

/// The lesser of `ulimit -v` and `ulimit -d`, if either is set. These make allocations fail, even of untouched memory.
std::optional<MemoryLimit> ulimit_on_memory();
/// What the process can still allocate under the two; the largest number if neither is set.
std::size_t bytes_left_under_ulimit();

/// Drivers crash or hang when an allocation fails. After this call, either removes the staged files, writes `message`
/// to stderr and exits with `code`. Only a program calls it, before it starts any thread.
void exit_when_driver_lacks_memory(const std::string& message, int code);

/// While it lives, this thread runs a driver's code, which does not survive a std::bad_alloc.
class InDriver {
 public:
  InDriver();
  InDriver(const InDriver&) = delete;
  InDriver& operator=(const InDriver&) = delete;
  ~InDriver();
};

}  // namespace voxflow
