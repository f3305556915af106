#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command invert_command() {
  return {
      "invert", "not built yet", {"invert", ""}, [](const Arguments&) { throw UsageError("invert is not built yet"); }};
}

}  // namespace voxflow
