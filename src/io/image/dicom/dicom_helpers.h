#pragma once

#include "io/files/file_fault.h"
#include "os/helper_process.h"

namespace voxflow {

/// A file that was given on its own is named by the caller.
template <typename Work>
void on_one_of(bool is_one_of_many, const std::filesystem::path& path, Work work) {
  is_one_of_many ? naming_member(path, work) : work();
}

/// Calls `work(helper, 0)` to `work(helper, count - 1)`, with a helper on each core. Of several errors the first in
/// that order is thrown, so that the message does not depend on timing.
void for_each_with_helper(std::size_t count, const std::function<void(HelperProcess&, std::size_t)>& work);

}  // namespace voxflow
