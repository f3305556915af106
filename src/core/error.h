#pragma once

#include <functional>
#include <string>

#include "core/public/voxflow_errors.h"

namespace voxflow {

using v1::DataError, v1::DeviceError, v1::UsageError;

/// Receives what the user should know although the work goes on.
using Warn = std::function<void(const std::string&)>;

/// A value, and what messages call it: its file's path, or its keyword.
template <typename T>
struct Named : T {
  std::string name;
};

}  // namespace voxflow
