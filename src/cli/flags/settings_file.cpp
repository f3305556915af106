#include "cli/flags/settings_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <cstring>
#include <fstream>
#include <sstream>

#include "core/error.h"
#include "core/text/text.h"

namespace voxflow {
namespace {

std::string unquoted(const std::string& value) {
  const bool is_quoted = value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  return is_quoted ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

std::vector<std::pair<std::string, std::string>> read_settings(const std::filesystem::path& file) {
  namespace po = boost::program_options;
  std::ifstream stream(file, std::ios::binary);
  if (!stream || std::filesystem::is_directory(file)) throw DataError(file, std::strerror(stream ? EISDIR : errno));
  constexpr std::size_t most_bytes = 1 << 20;
  std::string text(most_bytes, '\0');
  text.resize(stream.read(text.data(), most_bytes).gcount());
  if (text.size() == most_bytes || text.find('\0') != std::string::npos) {
    throw UsageError(file.string() + ": not a config file; it must be UTF-8 text of less than 1 MiB");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::ranges::replace(text, '\r', '\n');
  std::istringstream lines(text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0));
  std::vector<std::pair<std::string, std::string>> settings;
  try {
    for (const po::option& line : po::parse_config_file(lines, po::options_description(), true).options) {
      settings.emplace_back(lowered(line.string_key), unquoted(line.value.front()));
    }
  } catch (const po::error& error) {
    throw UsageError(fmt::format("{}: {}; lines must read 'key = value'", file.string(), error.what()));
  }
  return settings;
}

}  // namespace voxflow
