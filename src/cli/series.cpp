#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command series_command() {
  return {
      "series", "not built yet", {"series", ""}, [](const Arguments&) { throw UsageError("series is not built yet"); }};
}

}  // namespace voxflow
