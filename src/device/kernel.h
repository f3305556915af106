#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/kernel_time.h"
#include "device/planes.h"
#include "device/shape.h"

namespace voxflow {

/// A build option of a kernel.
struct Define {
  Define(std::string_view name, int value) : text(std::string(name) + "=" + std::to_string(value)) {}
  /// Names the element type of a buffer.
  Define(std::string_view name, Format format)
      : text(std::string(name) + (format == Format::Half ? "=ushort" : "=float")) {}

  std::string text;
};

/// One variant of the kernel `name`, which lives in <name>.cl under cl/.
struct Kernel {
  std::string_view name;
  std::vector<Define> defines{};
  /// It uses FOR_EACH_SITE_IN_COLUMN, so that few work-groups cover the volume.
  bool walks_columns = false;
  /// Stands in for the embedded file.
  std::string_view source{};

  std::string variant() const;
};

/// What a built kernel needs.
struct KernelReport {
  std::string name;
  std::string variant;
  Shape shape;
  std::size_t local_bytes = 0;
  std::size_t private_bytes = 0;
  std::optional<int> registers{};
  std::optional<int> spilled_bytes{};
  std::string adjustment{};  ///< Why the shape is smaller than the one asked for, if it is.
};

}  // namespace voxflow
