#pragma once
// PoCL aborts where it meets a resource limit of the process.

#include "device/device_info.h"

namespace voxflow {

/// Lowers the number of PoCL's threads, one for each of the machine's cores, to those that the process may use and to
/// what fits `ulimit -v`. It sets an environment variable, so a program calls it before it starts any thread.
void fit_driver_threads_to_limits();

/// Throws a DataError if the driver unpacks binaries into files, and `ulimit -f` is below this one's size.
void require_room_to_unpack(const DeviceInfo& device, std::size_t binary_bytes);

}  // namespace voxflow
