#pragma once

#include <string>
#include <string_view>

namespace voxflow {

enum class Spelling { Flags, Keywords };

/// How this binary's users write a setting. The library and the Python module choose keywords as they are loaded.
extern Spelling users_spelling;

/// A setting, for a message: `--max-memory 4G` as a flag, and `max_memory='4G'` as a keyword.
std::string setting(std::string name, std::string_view value = {}, Spelling spelling = users_spelling);

}  // namespace voxflow
