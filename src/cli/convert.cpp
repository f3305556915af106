#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command convert_command() {
  return {"convert", "not built yet", {"convert", ""}, [](const Arguments&) {
            throw UsageError("convert is not built yet");
          }};
}

}  // namespace voxflow
