#include "core/numerics/normal_equations.h"

namespace voxflow {

// Gaussian elimination, which needs no pivoting on such a matrix.
std::vector<double> solve_normal_equations(std::vector<std::vector<double>> system) {
  const std::size_t size = system.size();
  for (std::size_t pivot = 0; pivot < size; ++pivot) {
    for (std::size_t row = pivot + 1; row < size; ++row) {
      const double factor = system[pivot][row] / system[pivot][pivot];
      for (std::size_t column = row; column <= size; ++column) system[row][column] -= factor * system[pivot][column];
    }
  }
  std::vector<double> solution(size);
  for (std::size_t row = size; row-- > 0;) {
    double rest = system[row][size];
    for (std::size_t column = row + 1; column < size; ++column) rest -= system[row][column] * solution[column];
    solution[row] = rest / system[row][row];
  }
  return solution;
}

}  // namespace voxflow
