// Names the program that is installed beside the library as the helper process.
#include "os/helper_process.h"
#include "os/shared_library.h"

namespace voxflow {
namespace {

[[maybe_unused]] const bool is_helper_named = [] {
  std::error_code unknown;
  set_helper_program(canonical(own_binary(), unknown).parent_path() / PROGRAM_FROM_LIBRARY);
  return true;
}();

}  // namespace
}  // namespace voxflow
