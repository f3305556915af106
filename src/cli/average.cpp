#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command average_command() {
  return {"average", "not built yet", {"average", ""}, [](const Arguments&) {
            throw UsageError("average is not built yet");
          }};
}

}  // namespace voxflow
