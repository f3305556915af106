// A script that was written for release 0.1.0 still finds its flags, its JSON keys and its columns.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cli/promises/release_fixture.h"

namespace voxflow {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Only a section headed "Removed" counts, as the others name flags and keys that stay.
bool is_announced(const std::string& changelog, const std::string& name) {
  bool is_in_section = false;
  for (const std::string& line : pieces_of(changelog, '\n')) {
    if (line.starts_with('#')) is_in_section = line.ends_with("# Removed");
    if (is_in_section && line.find('`' + name + '`') != std::string::npos) return true;
  }
  return false;
}

class OldScripts : public ReleaseTest {
 protected:
  using Keys = std::set<std::pair<std::string, std::string>>;

  /// An empty argument is refused once all flags have been taken, so the command does no work.
  bool takes(const std::string& name, const Words& flags) const {
    const Outcome outcome = voxflow(Words{name} + flags + Words{""});
    return outcome.status == 2 && outcome.err.find("an argument is empty") != std::string::npos;
  }

  /// Each as "command --flag".
  Words lost_flags(const std::string& line) const {
    Words flags = pieces_of(line, ' ');
    const std::string name = flags.front();
    flags.erase(flags.begin());
    if (takes(name, flags)) return {};
    Words lost;
    for (const std::string& flag : flags) {
      if (!takes(name, {flag}))
        lost.push_back(name + ' ' + flag.substr(0, flag.starts_with("--") ? flag.find('=') : 2));
    }
    return lost;
  }

  /// Paths such as "seconds.solve", each with its type. The elements of a list share one path.
  static Keys keys_of(const Json& value, const std::string& path = "") {
    Keys keys{{path, value.type_name()}};
    if (value.is_array()) {
      for (const Json& element : value) keys.merge(keys_of(element, path));
    } else if (value.is_object()) {
      for (const auto& [key, member] : value.items())
        keys.merge(keys_of(member, path.empty() ? key : fmt::format("{}.{}", path, key)));
    }
    return keys;
  }

  static Words lost_keys(const Json& before, const Json& now) {
    const Keys kept = keys_of(now);
    Words lost;
    for (const auto& key : keys_of(before)) {
      if (!kept.contains(key)) lost.push_back(key.first);
    }
    return lost;
  }

  static void expect_announced(Words lost, const std::string& where) {
    const std::string changelog = contents_of(CHANGELOG_FILE);
    std::erase_if(lost, [&](const std::string& name) { return is_announced(changelog, name); });
    EXPECT_THAT(lost, IsEmpty()) << where << ": keep these, or name each in backticks, with its upgrade step, under a "
                                 << "heading 'Removed' in CHANGELOG.md";
  }

  void expect_keys_of(const std::string& name) const {
    expect_announced(lost_keys(json_in(release / name), json_in(folder / name)), name);
  }
};

TEST_F(OldScripts, FindEveryFlagOfEveryCommand) {
  std::set<std::string> commands;
  for (const std::string& line : pieces_of(contents_of(release / "flags.txt"), '\n')) {
    commands.insert(line.substr(0, line.find(' ')));
    expect_announced(lost_flags(line), "flags");
  }
  EXPECT_EQ(commands.size(), 15);
  for (const Words& line : {Words{"--version"}, {"--help"}, {"-h"}, {"help"}, {"register", "-h"}})
    EXPECT_TRUE(succeeded(voxflow(line)));
}

TEST_F(OldScripts, FindEveryJsonKey) {
  std::filesystem::remove_all(folder / "keys");
  std::filesystem::create_directory(folder / "keys");
  for (const std::string& line : pieces_of(contents_of(release / "runs.txt"), '\n')) {
    const Words parts = pieces_of(line, '>');
    const Outcome outcome = voxflow(pieces_of(parts[0], ' '));
    ASSERT_TRUE(succeeded(outcome)) << line;
    if (parts.size() > 1) save(parts[1].substr(1), outcome.out);
  }
  for (const auto& file : std::filesystem::directory_iterator(release / "keys"))
    expect_keys_of("keys" / file.path().filename());
}

TEST_F(OldScripts, FindEveryKeyAndColumnOfABatch) {
  std::filesystem::remove_all(folder / "batch");
  ASSERT_TRUE(succeeded(voxflow(old_batch())));
  expect_keys_of("batch/p/run.json");
  expect_keys_of("batch/p/done.json");
  const auto columns_in = [](const std::filesystem::path& root) {
    return pieces_of(pieces_of(contents_of(root / "batch/results.csv"), '\n').at(0), ',');
  };
  Words lost = columns_in(release);
  for (const std::string& column : columns_in(folder.path())) std::erase(lost, column);
  expect_announced(lost, "results.csv");
}

TEST_F(OldScripts, WouldMissAFlagThatIsGoneOrTakesItsValueOtherwise) {
  EXPECT_THAT(lost_flags("register --lambda=1 --gone --quiet=1 --warped --profile -z1"),
              ElementsAre("register --gone", "register --quiet", "register --warped", "register -z"));
  EXPECT_THAT(lost_flags("gone --quiet"), ElementsAre("gone --quiet"));
}

TEST_F(OldScripts, WouldMissAKeyThatIsGoneOrHasAnotherType) {
  EXPECT_THAT(lost_keys(Json::parse(R"({"a": {"b": 1, "c": 1}, "d": [{"e": 1}], "f": 1})"),
                        Json::parse(R"({"a": {"b": 2.5}, "c": 1, "d": [{"g": 1}], "f": "1"})")),
              ElementsAre("a.c", "d.e", "f"));
}

TEST_F(OldScripts, MayLoseOnlyWhatTheChangelogListsAsRemoved) {
  const std::string changelog = "### Values\n- `a` is new.\n### Removed\n- `b.c`: read `d` instead.\n## 0.1.0\n- `e`\n";
  EXPECT_TRUE(is_announced(changelog, "b.c"));
  for (const char* name : {"a", "b", "e"}) EXPECT_FALSE(is_announced(changelog, name)) << name;
}

}  // namespace
}  // namespace voxflow
