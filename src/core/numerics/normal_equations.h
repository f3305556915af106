#pragma once

#include <vector>

namespace voxflow {

/// For a positive definite matrix. Each row ends with its right side, and only its part from the diagonal on is read.
std::vector<double> solve_normal_equations(std::vector<std::vector<double>> system);

}  // namespace voxflow
