// What voxflow throws. voxflow.h includes this file.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

#pragma GCC visibility push(default)
namespace voxflow::v1 {

/// The base of the three errors below.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
/// An unknown option, or a value out of range.
struct UsageError : Error {
  using Error::Error;
};
/// An input cannot be used, or an output cannot be written.
struct DataError : Error {
  using Error::Error;
  DataError(const std::filesystem::path& file, const std::string& cause) : Error(file.string() + ": " + cause) {}
};
/// There is no device, the job does not fit it, or it failed.
struct DeviceError : Error {
  using Error::Error;
};

}  // namespace voxflow::v1
#pragma GCC visibility pop
