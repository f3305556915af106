#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command points_command() {
  return {
      "points", "not built yet", {"points", ""}, [](const Arguments&) { throw UsageError("points is not built yet"); }};
}

}  // namespace voxflow
