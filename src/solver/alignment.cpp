#include "solver/alignment.h"

namespace voxflow {

Affine find_alignment(const Problem& problem) {
  if (problem.options.align == Align::None) return {};
  return {.offset = problem.moving.grid().center() - problem.fixed.grid().center()};
}

}  // namespace voxflow
