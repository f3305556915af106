#pragma once
// Runs libraries that crash, loop or exhaust the memory on a damaged file in a process of their own.

#include <map>
#include <nlohmann/json.hpp>

#include "os/bytes.h"
#include "os/descriptor.h"

namespace voxflow {

struct HelperAnswer {
  nlohmann::json values{};
  Bytes array{};  ///< Voxels and the like, which are sent without being encoded.
};

using HelperTasks = std::map<std::string, HelperAnswer (*)(const nlohmann::json& request)>;

/// Call it first in `main`. In a helper it serves `tasks` and never returns; otherwise it makes this program its own
/// helper, even if its file is later replaced.
void serve_if_helper(int count, char** words, const HelperTasks& tasks);

/// For code that does not own `main`. Call it before any thread reads files. The program must be of this version.
void set_helper_program(std::filesystem::path program);

/// One running helper, for one thread at a time.
class HelperProcess {
 public:
  HelperProcess();
  ~HelperProcess() { end(); }

  /// The task's values and array. Throws what is wrong with the file, without its name, if the task throws, crashes or
  /// takes more than `seconds` of processor time.
  template <typename Element = std::byte>
  std::pair<nlohmann::json, std::vector<Element>> ask(const char* task, const nlohmann::json& request, long seconds) {
    static_assert(std::is_trivially_copyable_v<Element>);
    std::vector<Element> array;
    nlohmann::json values = exchange({task, request, seconds}, [&](std::size_t bytes) {
      array.resize(bytes / sizeof(Element));
      return std::as_writable_bytes(std::span(array));
    });
    return {std::move(values), std::move(array)};
  }

 private:
  nlohmann::json exchange(const nlohmann::json& call, const std::function<std::span<std::byte>(std::size_t)>& room);
  /// Returns the signal that ended it, if that is known.
  int end();

  std::optional<Descriptor> socket_;
  int id_ = 0;
};

/// While it lives, the process can take only `bytes` more memory. For a helper, where it limits no other work.
class MemoryAllowance {
 public:
  explicit MemoryAllowance(std::size_t bytes);
  MemoryAllowance(const MemoryAllowance&) = delete;
  MemoryAllowance& operator=(const MemoryAllowance&) = delete;
  ~MemoryAllowance();

 private:
  std::size_t earlier_;
};

}  // namespace voxflow
