#include "io/transform/chain_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/files/file_fault.h"
#include "io/image/formats.h"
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
  if (field == nullptr || map == nullptr || is_itk_transform_file(field_file)) return;
  const std::string remark =
      naming_file(field_file, [&] { return open_image(field_file, "", [](const std::string&) {}).header.remark; });
  if (!holds_alignment(*field, remark, *map)) return;
  throw DataError(
      field_file,
      fmt::format("already holds the alignment in {0}, unlike a warp of ANTs, so the two would align twice; "
                  "leave out {0} and give {1} alone. If it is a further step, make a field of it first with "
                  "`voxflow compose {0} --reference IMAGE -o step.nii`",
                  as_command_word(affine_file), as_command_word(field_file)));
}

}  // namespace

Chain read_chain(const std::vector<fs::path>& paths, const Warn& warn) {
  Chain chain;
  for (std::size_t file = 0; file < paths.size(); ++file) {
    const fs::path& path = paths[file];
    const std::size_t start = chain.size();
    if (is_itk_transform_file(path)) {
      std::ranges::move(read_transform_parts(path), std::back_inserter(chain));
    } else {
      chain.emplace_back(read_field_as(path, std::nullopt, {}, warn));
    }
    if (file == 0) continue;
    refuse_second_alignment(chain[start - 1], paths[file - 1], chain[start], path);
    refuse_second_alignment(chain[start], path, chain[start - 1], paths[file - 1]);
  }
  return chain;
}

Transform read_as_one(const std::filesystem::path& path, const Warn& warn) {
  Chain chain = read_chain({path}, warn);
  if (chain.size() == 1) return std::move(chain.front());
  if (chain.size() > 2 || !std::holds_alternative<Affine>(chain.back())) {
    throw DataError(path, fmt::format("holds a chain that does not lie on one field's grid; make one field of it with "
                                      "`voxflow compose {} --reference IMAGE -o composed.nii.gz`, on the image whose "
                                      "points it moves",
                                      as_command_word(path)));
  }
  append_affine(std::get<Field>(chain.front()), std::get<Affine>(chain.back()));
  return std::move(chain.front());
}

}  // namespace voxflow
