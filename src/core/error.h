#pragma once

#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>

namespace voxflow {

/// The request itself is wrong: an unknown option, or a value out of range.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An input cannot be used, or an output cannot be written.
struct DataError : std::runtime_error {
  using std::runtime_error::runtime_error;
  DataError(const std::filesystem::path& file, const std::string& cause)
      : std::runtime_error(file.string() + ": " + cause) {}
};

/// There is no device, the job does not fit it, or it failed.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Receives what the user should know although the work goes on.
using Warn = std::function<void(const std::string&)>;

}  // namespace voxflow
