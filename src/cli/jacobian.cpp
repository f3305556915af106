#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command jacobian_command() {
  return {"jacobian", "not built yet", {"jacobian", ""}, [](const Arguments&) {
            throw UsageError("jacobian is not built yet");
          }};
}

}  // namespace voxflow
