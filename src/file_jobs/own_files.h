#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace voxflow {

using FileNames = std::vector<std::string>;

/// The DataError for a file that is in the way of an output.
[[noreturn]] void throw_not_replaceable(const std::filesystem::path& file, bool was_own);

/// The files that voxflow wrote into a folder under names of its own choice. Only those may be replaced or removed.
/// A hidden list in the folder holds their checksums. Each function may throw a DataError.
class OwnFiles {
 public:
  /// `unlisted` tells which files are voxflow's in a folder that has no list.
  OwnFiles(std::filesystem::path folder, std::function<FileNames()> unlisted);

  bool has_list() const { return stored_list().has_value(); }

  /// Those of `names` that exist, and are as voxflow wrote them.
  FileNames unchanged(const FileNames& names) const;

  /// Those of `names` that exist. Refuses one that voxflow did not write, or that has changed since.
  FileNames replaceable(const FileNames& names) const;

  /// Runs `publish`, which writes `names`, if they are replaceable. They stay voxflow's whenever the process is killed.
  /// Returns those that existed.
  FileNames replace(const FileNames& names, const std::function<void()>& publish) const;

  /// Removes those of `names` that are unchanged.
  void remove(const FileNames& names) const;

  /// The first step of `replace`: until the next one ends, the files count as voxflow's whatever they hold.
  FileNames reserve(const FileNames& names) const;

 private:
  using List = std::map<std::string, std::string>;

  std::optional<List> stored_list() const;
  List current_list() const;
  void store(const List& list) const;
  bool is_as_listed(const List& list, const std::string& name) const;
  void note_contents(const FileNames& names) const;

  std::filesystem::path folder_;
  std::function<FileNames()> unlisted_;
};

}  // namespace voxflow
