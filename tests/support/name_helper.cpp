// Names the helper process before `main` starts.
#include "os/helper_process.h"

namespace {

[[maybe_unused]] const bool is_named = (voxflow::set_helper_program(HELPER_PROGRAM), true);

}  // namespace
