#pragma once

#include <map>
#include <string>
#include <string_view>

namespace voxflow {

/// The files under cl/, by name; generated at build time.
const std::map<std::string_view, std::string_view>& embedded_sources();

/// `text` with its #include lines replaced by the embedded files, each once.
std::string with_includes(std::string_view text);

}  // namespace voxflow
