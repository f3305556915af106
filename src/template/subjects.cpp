#include "template/subjects.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "core/text/text.h"
#include "io/files/file_stamp.h"
#include "io/files/input_watch.h"
#include "os/process.h"
#include "template/in_order.h"
#include "template/stored_state.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// With so many folders before it, and without its endings.
std::string name_from_path(fs::path path, int folders) {
  if (std::error_code missing; !fs::is_directory(path, missing)) {
    if (lowered(path.extension()) == ".gz") path.replace_extension();
    path.replace_extension();
  }
  std::string name = path.filename();
  for (path = path.parent_path(); folders > 0 && path.has_relative_path(); --folders, path = path.parent_path())
    name.insert(0, path.filename().string() + "_");
  std::ranges::replace_if(
      name, [](unsigned char letter) { return letter < ' '; }, '_');
  // The records are JSON, which holds only UTF-8.
  name = nlohmann::json::parse(nlohmann::json(name).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  return name.empty() || name[0] == '.' ? "_" + name : name;
}

/// Files of one name, as in sub-01/T1.nii and sub-02/T1.nii, are told apart by their folders.
void name_subjects(std::vector<Subject>& subjects) {
  constexpr int most_folders = 8;
  std::string clash;
  for (int folders = 0; folders <= most_folders; ++folders) {
    std::map<std::string, fs::path> files_by_name;
    for (Subject& subject : subjects) {
      const fs::path path = fs::absolute(subject.file).lexically_normal();
      subject.name = name_from_path(path.has_filename() ? path : path.parent_path(), folders);
      // Some file systems ignore case.
      if (const auto [other, is_new] = files_by_name.emplace(lowered(subject.name), subject.file); !is_new)
        clash = fmt::format("{} and {}", other->second.string(), subject.file.string());
    }
    if (files_by_name.size() == subjects.size()) return;
  }
  throw DataError(clash, "would give their fields one name; name each image once, or rename one");
}

/// Mean intensities in cells that span two standard deviations on each side of the centre of mass.
std::vector<float> thumbnail_of(const Volume& volume, const IntensityScale& scale) {
  constexpr int side = 8;
  const Size3& size = volume.grid.size;
  const Affine to_world = volume.grid.index_to_world();
  const std::size_t step = sampling_step(size);
  const auto for_each_sample = [&](const auto& visit) {
    for (std::size_t at = 0; at < volume.grid.voxels(); at += step) {
      const float value = volume.voxels()[at];
      if (!std::isfinite(value) || value == volume.padding) continue;
      const std::size_t row = at / size[0];
      const std::size_t slice = row / size[1];
      visit(to_world.linear * Vec3(at % size[0], row % size[1], slice), std::clamp(scale(value), 0.0, 2.0));
    }
  };
  double mass = 0;
  Vec3 sum;
  Vec3 squares;
  for_each_sample([&](const Vec3& point, double value) {
    mass += value;
    sum = sum + value * point;
    squares = squares + value * (Mat3::diagonal(point) * point);
  });
  const Vec3 center = (1 / mass) * sum;
  Vec3 cells_per_mm;
  for (int axis = 0; axis < 3; ++axis) {
    const double variance = squares[axis] / mass - center[axis] * center[axis];
    cells_per_mm[axis] = variance > 0 ? side / (4 * std::sqrt(variance)) : 0;
  }
  std::vector<float> means(voxel_count({side, side, side}));
  std::vector<float> counts(means.size());
  for_each_sample([&](const Vec3& point, double value) {
    std::size_t cell = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double place = (point[axis] - center[axis]) * cells_per_mm[axis] + side / 2.0;
      if (place < 0 || place >= side) return;
      cell = cell * side + static_cast<std::size_t>(place);
    }
    means[cell] += (static_cast<float>(value) - means[cell]) / ++counts[cell];
  });
  return means;
}

std::string digest_of(const Volume& volume) {
  const Affine place = volume.grid.index_to_world();
  std::string facts = fmt::format("{} {}", fmt::join(volume.grid.size, " "), fmt::join(place.offset.values, " "));
  for (const Vec3& row : place.linear.rows) facts += fmt::format(" {}", fmt::join(row.values, " "));
  const std::span<const float> voxels = volume.voxels();
  return short_hash({reinterpret_cast<const char*>(voxels.data()), voxels.size_bytes()}) + short_hash(facts);
}

Volume read_subject(const TemplateJob& job, const fs::path& file) {
  // The batch gives the warnings, and records them.
  const ChannelVolumes volumes = read_channels(file, job.reading, [](const std::string&) {});
  if (!volumes.further.empty()) {
    throw DataError(file, fmt::format("has {} channels, but a template has one; choose it with {}",
                                      1 + volumes.further.size(), setting("channel")));
  }
  return static_cast<const Volume&>(volumes);
}

SubjectSurvey survey_file(const TemplateJob& job, const fs::path& file) {
  const Volume volume = InputWatch({file}).guard([&] { return read_subject(job, file); });
  const std::optional<IntensityScale> scale = intensity_scale_of(volume);
  if (!scale) throw DataError(file, "is blank, so it has no shape to register; leave it out");
  return {digest_of(volume), volume.grid, *scale, thumbnail_of(volume, *scale)};
}

}  // namespace

std::string reading_facts(const ReadOptions& reading) {
  const ChannelChoice channel = reading.channel.value_or(ChannelChoice{.index = -1});
  return fmt::format("{} {} {}\n", fmt::join(reading.spacing.value_or(Vec3()).values, " "),
                     static_cast<int>(channel.kind), channel.index);
}

std::vector<Subject> survey_subjects(const TemplateJob& job) {
  std::vector<Subject> subjects;
  subjects.reserve(job.images.size());
  for (const fs::path& file : job.images) subjects.push_back({file, subjects.size()});
  name_subjects(subjects);
  const StoredSurveys known = load_surveys(job.folder);
  StoredSurveys current;
  bool has_read = false;
  const auto survey = [&](std::size_t at) {
    const std::string key = short_hash(input_stamp(job.images[at]) + reading_facts(job.reading));
    return std::pair(key, known.contains(key) ? known.at(key) : survey_file(job, job.images[at]));
  };
  constexpr int most_readers = 8;
  in_order(subjects.size(), job.subjects_at_once.value_or(std::min(usable_cores(), most_readers)), survey,
           [&](std::size_t at, const auto& found) {
             has_read = has_read || !known.contains(found.first);
             subjects[at].survey = current[found.first] = found.second;
           });
  if (has_read) store_surveys(job.folder, current);
  std::ranges::sort(subjects, {}, [](const Subject& subject) { return std::tie(subject.survey.digest, subject.name); });
  return subjects;
}

std::size_t most_typical(const std::vector<Subject>& subjects) {
  std::vector<double> mean(subjects[0].survey.thumbnail.size());
  for (const Subject& subject : subjects) {
    for (std::size_t cell = 0; cell < mean.size(); ++cell)
      mean[cell] += subject.survey.thumbnail.at(cell) / static_cast<double>(subjects.size());
  }
  const auto distance = [&](const Subject& subject) {
    double sum = 0;
    for (std::size_t cell = 0; cell < mean.size(); ++cell) sum += std::abs(subject.survey.thumbnail[cell] - mean[cell]);
    return sum;
  };
  return std::ranges::min_element(subjects, {}, distance) - subjects.begin();
}

Volume read_scaled(const TemplateJob& job, const Subject& subject) {
  return on_scale(read_subject(job, subject.file), subject.survey.scale);
}

}  // namespace voxflow
