#include "device/program_cache.h"

#include <fmt/core.h>

#include <fstream>
#include <random>
#include <sstream>

#include "os/process.h"

namespace voxflow {
namespace {

std::size_t digest(std::string_view bytes) { return std::hash<std::string_view>{}(bytes); }

/// The format version, and a digest that exposes a cut or altered binary before a driver sees it.
std::string header_of(std::string_view binary) { return fmt::format("voxflow kernel 1 {:016x}\n", digest(binary)); }

}  // namespace

std::filesystem::path ProgramCache::usual_folder() {
  const std::filesystem::path cache = user_folder("XDG_CACHE_HOME", ".cache");
  return cache.empty() ? cache : cache / "kernels";
}

std::filesystem::path ProgramCache::file_of(const std::string& key) const {
  return folder_ / fmt::format("{:016x}.bin", digest(key));
}

std::optional<ProgramCache::Binary> ProgramCache::find(const std::string& key) const {
  if (!enabled()) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(file_of(key), std::ios::binary).rdbuf();
  const std::string_view entry = contents.view();
  const std::string_view binary = entry.substr(entry.find('\n') + 1);
  if (!entry.starts_with(header_of(binary))) return std::nullopt;
  return Binary(binary.begin(), binary.end());
}

bool ProgramCache::has(const std::string& key) const {
  std::error_code unreachable;
  return enabled() && exists(file_of(key), unreachable);
}

void ProgramCache::store(const std::string& key, const Binary& binary) const {
  if (!enabled()) return;
  std::error_code ignored;
  std::filesystem::create_directories(folder_, ignored);
  // Processes on many hosts may share the folder, so each writes under its own name and then renames.
  const std::filesystem::path draft =
      folder_ / fmt::format("{:08x}{:08x}.tmp", std::random_device{}(), std::random_device{}());
  const std::string_view bytes(reinterpret_cast<const char*>(binary.data()), binary.size());
  std::ofstream file(draft, std::ios::binary);
  file << header_of(bytes) << bytes;
  file.close();
  if (file) std::filesystem::rename(draft, file_of(key), ignored);
  std::filesystem::remove(draft, ignored);
}

}  // namespace voxflow
