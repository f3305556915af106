#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command batch_command() {
  return {
      "batch", "not built yet", {"batch", ""}, [](const Arguments&) { throw UsageError("batch is not built yet"); }};
}

}  // namespace voxflow
