#include "io/transform/matrix_file.h"

#include <fmt/format.h>

#include <cmath>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/image/write.h"
#include "io/text/text.h"
#include "io/transform/itk_transforms.h"

namespace voxflow {
namespace {

Affine matrix_coordinates(Convention convention, const std::optional<Grid>& grid) {
  const ConventionTraits& traits = traits_of(convention);
  return coordinates_of(traits.space, traits.counts_voxels() ? grid.value() : Grid{});
}

/// FLIRT's matrix takes moving points to fixed ones.
Affine turned_for_flirt(Convention convention, const Affine& map) {
  return convention == Convention::flirt ? inverse(map) : map;
}

Affine parse_matrix_rows(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    throw FileFault("is not plain text; if it is UTF-16, save it as UTF-8");
  std::vector<std::vector<double>> rows;
  for (const std::string_view line : split_nonblank(without_byte_order_mark(text), "\r\n")) {
    if (line.starts_with('#')) continue;
    rows.push_back(to_numbers(line, " \t").value_or(std::vector<double>()));
    if (rows.back().size() != 4) throw FileFault("its line {:?} is not four numbers", line.substr(0, 80));
  }
  if (rows.size() != 4) throw FileFault("has {} rows of numbers, not 4", rows.size());
  if (std::abs(rows[3][0]) + std::abs(rows[3][1]) + std::abs(rows[3][2]) + std::abs(rows[3][3] - 1) > 1e-5) {
    throw FileFault("its last row is not 0 0 0 1");
  }
  Affine map;
  for (int row = 0; row < 3; ++row) {
    map.linear[row] = {rows[row][0], rows[row][1], rows[row][2]};
    map.offset[row] = rows[row][3];
  }
  require_invertible(map);
  return map;
}

}  // namespace

Affine read_matrix(const std::filesystem::path& path, Convention convention, const PairGrids& grids) {
  const Affine stored = naming_file(path, [&] { return parse_matrix_rows(InputFile(path).read().text()); });
  return inverse(matrix_coordinates(convention, grids.moving)) * turned_for_flirt(convention, stored) *
         matrix_coordinates(convention, grids.fixed);
}

void write_matrix(Outputs& outputs, const std::filesystem::path& path, const Affine& map, Convention convention,
                  const PairGrids& grids) {
  const Affine stored = turned_for_flirt(convention, matrix_coordinates(convention, grids.moving) * map *
                                                         inverse(matrix_coordinates(convention, grids.fixed)));
  std::string text;
  for (int row = 0; row < 3; ++row) {
    text += fmt::format("{} {}\n", fmt::join(stored.linear[row].values, " "), stored.offset[row]);
  }
  write_text(outputs, path, text + "0 0 0 1\n");
}

}  // namespace voxflow
