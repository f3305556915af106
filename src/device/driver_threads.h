#pragma once

namespace voxflow {

/// PoCL starts a thread for each core, and aborts if they do not fit a limit on address space (`ulimit -v`).
/// Lowers their number to what fits. It sets an environment variable, so a program calls it before it starts any
/// thread.
void fit_driver_threads_to_memory_limit();

}  // namespace voxflow
