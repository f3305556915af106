#include "cli/commands.h"
#include "core/error.h"

namespace voxflow {

Command strain_command() {
  return {
      "strain", "not built yet", {"strain", ""}, [](const Arguments&) { throw UsageError("strain is not built yet"); }};
}

}  // namespace voxflow
