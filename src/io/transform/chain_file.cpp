#include "io/transform/chain_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/files/file_fault.h"
#include "io/image/formats.h"
#include "io/transform/chain_entry.h"
#include "io/transform/field_file.h"
#include "io/transform/held_alignment.h"
#include "io/transform/transform_file.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// Scripts for ANTs give the warp and the affine, which here would align twice.
void refuse_second_alignment(const Transform& first, const fs::path& field_file, const Transform& second,
                             const fs::path& affine_file) {
  const auto* const field = std::get_if<Field>(&first);
  const auto* const map = std::get_if<Affine>(&second);
  if (field == nullptr || map == nullptr || field->ends_at_border) return;
  const fs::path file = ChainEntry(field_file).file;
  if (is_itk_transform_file(file)) return;
  const std::string remark =
      naming_file(file, [&] { return open_image(file, "", [](const std::string&) {}).header.remark; });
  if (!holds_alignment(*field, remark, *map)) return;
  throw DataError(
      field_file,
      fmt::format("already holds the alignment in {0}, unlike a warp of ANTs, so the two would align twice; "
                  "leave out {0} and give {1} alone. If it is a further step, make a field of it first with "
                  "`voxflow compose {0} --reference IMAGE -o step.nii`",
                  as_command_word(affine_file), as_command_word(field_file)));
}

Chain read_chain_entry(const ChainEntry& entry, const Warn& warn) {
  const fs::path& file = entry.file;
  Chain parts =
      is_itk_transform_file(file) ? read_transform_parts(file) : Chain{read_field_as(file, std::nullopt, {}, warn)};
  if (!entry.is_inverted) return parts;
  if (std::optional<Chain> back = exact_inverse(std::move(parts))) return std::move(*back);
  throw DataError(file, fmt::format("holds a field, which [FILE,1] does not invert; give the inverse warp, or make one "
                                    "with `voxflow invert {} --reference MOVING -o inverse.nii.gz`",
                                    as_command_word(file)));
}

}  // namespace

Chain read_chain(const std::vector<fs::path>& paths, const Warn& warn) {
  Chain chain;
  for (std::size_t file = 0; file < paths.size(); ++file) {
    const fs::path& path = paths[file];
    const std::size_t start = chain.size();
    std::ranges::move(read_chain_entry(ChainEntry(path), warn), std::back_inserter(chain));
    if (file == 0) continue;
    refuse_second_alignment(chain[start - 1], paths[file - 1], chain[start], path);
    refuse_second_alignment(chain[start], path, chain[start - 1], paths[file - 1]);
  }
  return chain;
}

Transform as_one(Chain chain, const std::filesystem::path& path) {
  if (chain.size() == 1 && !has_spline(chain)) return std::move(chain.front());
  if (chain.size() > 2 || has_spline(chain) || !std::holds_alternative<Affine>(chain.back())) {
    throw DataError(
        path,
        fmt::format("holds a B-spline or a chain that does not lie on one field's grid; make one field of it with "
                    "`voxflow compose {} --reference IMAGE -o composed.nii.gz`, on the image whose "
                    "points it moves",
                    as_command_word(path)));
  }
  append_affine(std::get<Field>(chain.front()), std::get<Affine>(chain.back()));
  return std::move(chain.front());
}

}  // namespace voxflow
