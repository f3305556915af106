#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command apply_command() {
  return {
      "apply", "not built yet", {"apply", ""}, [](const Arguments&) { throw UsageError("apply is not built yet"); }};
}

}  // namespace voxflow
