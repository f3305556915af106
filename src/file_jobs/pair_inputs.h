#pragma once

#include "io/image/read.h"
#include "jobs/register.h"
#include "solver/memory/memory_plan.h"

namespace voxflow {

struct PairJob;

struct PairInputs {
  Pair pair;
  PairNames names;
  std::optional<Image> all_channels{};  ///< The moving image, if it has several and is to be warped.
};

/// Each channel that is compared becomes a pair of its own.
PairInputs read_pair(const PairJob& job, const Warn& warn);

struct PairHeaders {
  JobShape shape;  ///< Without masks and a start.
  ImageLayout moving;
};

/// Likewise from the headers alone.
PairHeaders read_pair_headers(const PairJob& job, const Warn& warn);

}  // namespace voxflow
