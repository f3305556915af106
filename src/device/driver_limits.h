#pragma once
// PoCL aborts where it meets a resource limit of the process.

#include "device/device_info.h"

namespace voxflow {

/// Lowers the number of PoCL's threads, one for each of the machine's cores, to those that the process may use and to
/// what fits `ulimit -v`. It sets environment variables, so a program calls it before it starts any thread.
void fit_driver_threads_to_limits();

/// Throws a DeviceError unless `ulimit -v` and `ulimit -d` leave room for so many bytes, and some for the driver.
void require_room_under_ulimit(std::size_t bytes, std::string_view purpose);

/// Throws a DeviceError if such a limit is below the least memory that OpenCL allows a device.
void require_room_to_start_driver();

/// Likewise unless there is room to load a kernel, or to compile it.
void require_room_to_build(bool has_binary);

/// A clause for an error that such a limit may have caused; empty if there is none.
std::string ulimit_hint();

/// Throws a DataError if the driver unpacks binaries into files, and `ulimit -f` is below this one's size.
void require_room_to_unpack(const DeviceInfo& device, std::size_t binary_bytes);

}  // namespace voxflow
