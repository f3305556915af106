#include "cli/flags/large_volume_flags.h"

#include "core/text/text.h"

namespace voxflow {

FlagGroup large_volume_flags() {
  return {"Large volumes",
          {{"dry-run", "", "prints the device and host memory that the job will need, and writes nothing"},
           {"field-spacing", "MM", "writes fields and their inverses on a coarser grid of about this spacing"},
           {"max-host-memory", "SIZE", "refuses at once a job that would need more of the host's memory"}}};
}

LargeVolumeOptions large_volume_options(const Arguments& arguments) {
  return {arguments.parsed("field-spacing", "a positive number",
                           [](const std::string& text) { return parse_within(text, 1e-9, 1e9); }),
          arguments.parsed("max-host-memory", "a size such as 500M or 4G", parse_bytes)};
}

}  // namespace voxflow
