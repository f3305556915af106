#pragma once

#include "solver/terms/data_term.h"

namespace voxflow {

/// The term that the option `residual` names, for one channel. With `sees_context`, its windows reach beyond a mask.
std::shared_ptr<const DataTerm> intensity_term(const Options& options, double weight, bool sees_context);

}  // namespace voxflow
