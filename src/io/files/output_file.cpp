#include "io/files/output_file.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/text/text.h"
#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/image/formats.h"
#include "io/image/nifti/nifti.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// Follows links, also to a file that does not exist yet.
fs::path resolve(const fs::path& name) {
  constexpr int max_links = 40;
  fs::path target = fs::absolute(name);
  for (int links = 0; links < max_links; ++links) {
    if (fs::is_directory(target) || !target.has_filename()) throw FileFault("is a folder; name a file in it");
    if (!fs::is_directory(target.parent_path())) {
      throw FileFault("its folder {} does not exist", target.parent_path().string());
    }
    target = fs::canonical(target.parent_path()) / target.filename();
    if (is_own_descriptor(target) || !fs::is_symlink(target)) return target;
    target = target.parent_path() / fs::read_symlink(target);
  }
  throw FileFault("is a loop of links");
}

void send_to_stream(const fs::path& content, const fs::path& target) {
  Descriptor stream = Descriptor::for_stream(target);
  std::fflush(stdout);
  InputFile(content).read_in_pieces([&](ByteSpan piece) { stream.write(piece); });
  stream.close();
}

[[noreturn]] void throw_twins(const fs::path& output, const fs::path& twin) {
  throw DataError(output,
                  fmt::format("would lie beside {}, and ITK reads the voxels of the uncompressed file for both; "
                              "remove that file, or choose another name",
                              twin.string()));
}

}  // namespace

Outputs::Outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) : inputs_(inputs) {
  for (const fs::path& name : outputs) {
    if (name.empty()) throw DataError("an output has an empty name");
    naming_file(name, [&] {
      const fs::path target = resolve(name);
      const bool is_stream = is_own_descriptor(target) || fs::is_other(target);
      require_write_permission(target);
      // Only trying shows whether a folder takes new files.
      if (!is_stream) const StagedFile trial(target);
      for (const Output& other : outputs_) {
        if (other.target == target && !is_null_device(target)) {
          throw FileFault("is named as an output twice (also as {})", other.name.string());
        }
      }
      Output& output = outputs_.emplace_back();
      output.name = name;
      output.target = target;
      output.is_stream = is_stream;
    });
  }
  refuse_overwriting_inputs(outputs, inputs);
  refuse_twins();
}

// A link may be read under its own name or under its target's.
void Outputs::refuse_twins() const {
  std::map<fs::path, fs::path> names_by_place;
  for (const Output& output : outputs_) {
    if (output.is_stream) continue;
    refuse_nifti_twin(output.name);
    refuse_nifti_twin(output.target);
    const fs::path own_place = fs::weakly_canonical(fs::absolute(output.name).parent_path()) / output.name.filename();
    for (const fs::path& place : {own_place, output.target}) {
      if (const auto twin = names_by_place.find(nifti_twin(place)); twin != names_by_place.end())
        throw_twins(output.name, twin->second);
      names_by_place.emplace(place, output.name);
    }
  }
}

void Outputs::release_inputs() { std::exchange(inputs_, {}).check(); }

fs::path Outputs::stage(const fs::path& final) {
  const auto output =
      std::find_if(outputs_.begin(), outputs_.end(), [&](const Output& any) { return any.name == final; });
  if (output == outputs_.end()) throw std::logic_error(final.string() + " was not declared as an output");
  if (is_null_device(output->target)) return output->target;
  return naming_file(final, [&] {
    if (!output->is_stream) return output->file.emplace(output->target).path();
    return output->stream_content.emplace(Descriptor::in_memory()).path();
  });
}

fs::path Outputs::staged_file(const fs::path& final) const {
  const auto output = std::ranges::find(outputs_, final, &Output::name);
  return output != outputs_.end() && output->file ? output->file->path() : fs::path();
}

void Outputs::commit() {
  release_inputs();
  // Another job may have written one in the meantime.
  refuse_twins();
  std::vector<StagedFile*> files;
  std::vector<fs::path> names;
  // Streams go first: they can still fail, and then no file has been replaced.
  for (Output& output : outputs_) {
    if (output.stream_content) {
      naming_file(output.name, [&] { send_to_stream(output.stream_content->path(), output.target); });
      output.stream_content.reset();
    } else if (output.file) {
      files.push_back(&*output.file);
      names.push_back(output.name);
    }
  }
  if (const std::size_t renamed = StagedFile::publish(files); renamed < files.size()) {
    naming_file(names[renamed], [] { throw_errno("cannot be put in place"); });
  }
  for (Output& output : outputs_) output.file.reset();
}

void refuse_overwriting_inputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
  std::multimap<std::uint64_t, fs::path> existing_by_inode;
  for (const fs::path& output : outputs) {
    if (const std::optional<FileState> state = state_of(output)) existing_by_inode.emplace(state->inode, output);
  }
  if (existing_by_inode.empty()) return;
  for (const fs::path& input : inputs) {
    for (const fs::path& file : naming_file(input, [&] { return files_of_input(input); })) {
      const auto [first, last] = existing_by_inode.equal_range(state_of(file).value_or(FileState()).inode);
      for (auto entry = first; entry != last; ++entry) {
        const fs::path& output = entry->second;
        if (std::error_code gone; fs::equivalent(file, output, gone))
          throw DataError(output, fmt::format("would overwrite the input {}", input.string()));
      }
    }
  }
}

void refuse_nifti_twin(const fs::path& output) {
  std::error_code unreachable;
  if (const fs::path twin = nifti_twin(output); fs::is_regular_file(twin, unreachable)) throw_twins(output, twin);
}

void require_ending(const fs::path& output, std::string_view what, const std::vector<std::string>& endings) {
  if (output.has_extension() && std::ranges::count(endings, lowered(output.extension())) == 0)
    throw DataError(output, fmt::format("{}'s name must end in {}", what, endings[0]));
}

bool is_null_device(const fs::path& path) {
  std::error_code missing;
  return fs::canonical(path, missing) == "/dev/null";
}

}  // namespace voxflow
