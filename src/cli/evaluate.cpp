#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command evaluate_command() {
  return {"evaluate", "not built yet", {"evaluate", ""}, [](const Arguments&) {
            throw UsageError("evaluate is not built yet");
          }};
}

}  // namespace voxflow
