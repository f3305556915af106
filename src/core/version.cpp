#include "core/version.h"

namespace voxflow {

std::string_view version() { return VOXFLOW_VERSION; }

}  // namespace voxflow
