#include "io/chain_file.h"

#include "io/read.h"
#include "io/transform_file.h"

namespace voxflow {

Chain read_chain(const std::vector<std::filesystem::path>& paths, const Warn& warn) {
  Chain chain;
  for (const std::filesystem::path& path : paths) {
    if (is_transform_name(path)) {
      chain.emplace_back(read_transform(path));
    } else {
      chain.emplace_back(read_field(path, warn));
    }
  }
  return chain;
}

}  // namespace voxflow
