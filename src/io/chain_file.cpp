#include "io/chain_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "io/field_file.h"
#include "io/transform_file.h"

namespace voxflow {

Chain read_chain(const std::vector<std::filesystem::path>& paths, const Warn& warn) {
  Chain chain;
  for (const std::filesystem::path& path : paths) {
    if (is_itk_transform_file(path)) {
      std::ranges::move(read_transform_parts(path), std::back_inserter(chain));
    } else {
      chain.emplace_back(read_field_as(path, std::nullopt, {}, warn));
    }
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
