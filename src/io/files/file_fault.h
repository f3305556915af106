#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <new>

#include "core/error.h"
#include "os/descriptor.h"

namespace voxflow {

/// What is wrong with a file, without its name; `naming_file` adds that.
struct FileFault : std::runtime_error {
  template <typename... Args>
  explicit FileFault(fmt::format_string<Args...> cause, Args&&... args)
      : std::runtime_error(fmt::format(cause, std::forward<Args>(args)...)) {}
};

/// Runs `work` on one of the files in a folder, and says which if it fails.
template <typename Work>
auto naming_member(const std::filesystem::path& member, const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    throw FileFault("{}: {}", member.filename().string(), error.what());
  }
}

/// Runs `work`, and turns whatever goes wrong in it into a DataError about `file`.
template <typename Work>
auto naming_file(const std::filesystem::path& file, Work work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw DataError(file, "there is not enough memory to hold it");
  } catch (const std::filesystem::filesystem_error& error) {
    throw DataError(file, error.code().message());
  } catch (const std::exception& error) {
    throw DataError(file, error.what());
  }
}

}  // namespace voxflow
