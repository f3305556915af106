#include "io/image/dicom/dicom_helpers.h"

#include "core/parallel.h"
#include "os/process.h"

namespace voxflow {

void for_each_with_helper(std::size_t count, const std::function<void(HelperProcess&, std::size_t)>& work) {
  constexpr int max_helpers = 16;
  const std::size_t helpers = std::min<std::size_t>(count, std::min(usable_cores(), max_helpers));
  std::vector<std::exception_ptr> errors(helpers);
  parallel_for(helpers, [&](std::size_t share) {
    try {
      HelperProcess helper;
      for (std::size_t at = count * share / helpers; at < count * (share + 1) / helpers; ++at) work(helper, at);
    } catch (...) {
      errors[share] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace voxflow
