#include "file_jobs/own_files.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/parallel.h"
#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/files/file_stamp.h"
#include "io/image/write.h"

namespace voxflow {
namespace {

constexpr const char* own_list_name = ".written-by-voxflow.json";
constexpr int own_list_version = 1;
constexpr const char* any_content = "reserved";

std::string content_of(const std::filesystem::path& file) {
  return naming_file(file, [&] { return content_stamp(file); });
}

FileNames existing_in(const std::filesystem::path& folder, FileNames names) {
  std::erase_if(names, [&](const std::string& name) { return !state_of(folder / name); });
  return names;
}

}  // namespace

void throw_not_replaceable(const std::filesystem::path& file, bool was_own) {
  throw DataError(file, fmt::format("would be replaced, but {}; move or remove it, or choose another folder with {}",
                                    was_own ? "it has changed since voxflow wrote it"
                                            : "it is not known as an untouched output of an earlier run",
                                    setting("output")));
}

OwnFiles::OwnFiles(std::filesystem::path folder, std::function<FileNames()> unlisted)
    : folder_(std::move(folder)), unlisted_(std::move(unlisted)) {}

std::optional<OwnFiles::List> OwnFiles::stored_list() const {
  const std::filesystem::path file = folder_ / own_list_name;
  // Unlike an input, the list is replaced whole by other shards at any time.
  std::ifstream stream(file, std::ios::binary);
  try {
    const auto json = nlohmann::json::parse(stream);
    if (const int version = json.at("format_version"); version != own_list_version) {
      throw DataError(
          file, fmt::format("format_version is {}, but this voxflow reads version {}", version, own_list_version));
    }
    return json.at("files").get<List>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

OwnFiles::List OwnFiles::current_list() const {
  if (std::optional<List> stored = stored_list()) return *stored;
  List list;
  for (const std::string& name : existing_in(folder_, unlisted_())) list[name] = content_of(folder_ / name);
  return list;
}

void OwnFiles::store(const List& list) const {
  const nlohmann::ordered_json json{{"format_version", own_list_version}, {"files", list}};
  Outputs outputs({folder_ / own_list_name}, {});
  write_text(outputs, folder_ / own_list_name,
             json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n");
  outputs.commit();
}

bool OwnFiles::is_as_listed(const List& list, const std::string& name) const {
  const auto entry = list.find(name);
  if (entry == list.end()) return false;
  // A power cut can leave an output empty.
  const std::optional<FileState> state = state_of(folder_ / name);
  return entry->second == any_content || (state && state->size == 0) || entry->second == content_of(folder_ / name);
}

FileNames OwnFiles::unchanged(const FileNames& names) const {
  FileNames found = existing_in(folder_, names);
  const List list = found.empty() ? List() : current_list();
  std::erase_if(found, [&](const std::string& name) { return !is_as_listed(list, name); });
  return found;
}

FileNames OwnFiles::replaceable(const FileNames& names) const {
  for (;;) {
    const std::optional<FileState> list_before = state_of(folder_ / own_list_name);
    try {
      FileNames found = existing_in(folder_, names);
      const List list = found.empty() ? List() : current_list();
      for (const std::string& name : found) {
        if (!is_as_listed(list, name)) throw_not_replaceable(folder_ / name, list.contains(name));
      }
      return found;
    } catch (const DataError&) {
      // Otherwise another shard has just replaced the files, and the list with them.
      if (state_of(folder_ / own_list_name) == list_before) throw;
    }
  }
}

void OwnFiles::remove(const FileNames& names) const {
  for (const std::string& name : unchanged(names))
    naming_file(folder_ / name, [&] { return std::filesystem::remove(folder_ / name); });
}

FileNames OwnFiles::reserve(const FileNames& names) const {
  FileNames earlier = replaceable(names);
  List list = current_list();
  for (const std::string& name : names) list[name] = any_content;
  store(list);
  return earlier;
}

void OwnFiles::note_contents(const FileNames& names) const {
  List list = current_list();
  for (const std::string& name : names) list.erase(name);
  std::vector<List::iterator> entries;
  for (const std::string& name : existing_in(folder_, names)) entries.push_back(list.try_emplace(name).first);
  parallel_for(entries.size(), [&](std::size_t at) { entries[at]->second = content_of(folder_ / entries[at]->first); });
  store(list);
}

FileNames OwnFiles::replace(const FileNames& names, const std::function<void()>& publish) const {
  FileNames earlier = reserve(names);
  try {
    publish();
  } catch (...) {
    note_contents(names);
    throw;
  }
  note_contents(names);
  return earlier;
}

}  // namespace voxflow
