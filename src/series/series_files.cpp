#include "series/series_files.h"

#include <fmt/core.h>

#include <regex>
#include <set>

#include "io/image/formats.h"
#include "series/unlisted_series.h"

namespace voxflow {
namespace {

/// The images and points of any series.
constexpr const char* usual_series_names =
    R"((corrected|labels|(field|inverse|labels)_\d{4,})\.(nii|nii\.gz|mha|nrrd|(ome\.)?tiff?)|points_\d{4,}\..*)";
/// Users name their own files so too, and so only the folder's list can tell.
constexpr const char* further_series_names = R"(mean\..*|affine_\d{4,}\.tfm)";

FileNames named_as_of_a_series(const std::filesystem::path& folder, const char* pattern = usual_series_names) {
  const std::regex of_a_series(pattern);
  FileNames names;
  std::error_code missing;
  for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
    if (const std::string name = entry.path().filename(); std::regex_match(name, of_a_series)) names.push_back(name);
  }
  return names;
}

}  // namespace

SeriesFiles::SeriesFiles(const SeriesJob& job, const FrameSeries& series)
    : job_(job), frames_(static_cast<int>(series.frames.size())) {}

std::filesystem::path SeriesFiles::image_path(const char* name, std::optional<int> frame) const {
  return job_.folder / fmt::format("{}{}.{}", name, frame ? fmt::format("_{:04}", *frame) : "", job_.format);
}

std::filesystem::path SeriesFiles::field_path(const char* name, int frame) const {
  const bool is_tiff = job_.format.find("tif") != std::string::npos;
  return job_.folder / fmt::format("{}_{:04}.{}", name, frame, is_tiff ? "nii" : job_.format);
}

std::filesystem::path SeriesFiles::affine_path(int frame) const {
  return job_.folder / fmt::format("affine_{:04}.tfm", frame);
}

std::filesystem::path SeriesFiles::points_path(int frame) const {
  const std::string ending = extension_of(job_.points);
  return job_.folder / fmt::format("points_{:04}{}", frame, ending == ".json" ? ".mrk.json" : ending);
}

std::vector<std::filesystem::path> SeriesFiles::output_paths() const {
  std::vector<std::filesystem::path> outputs{image_path("corrected"), table_path()};
  if (!job_.labels.empty() && job_.inputs.size() == 1) outputs.push_back(image_path("labels"));
  if (job_.wants_mean()) outputs.push_back(image_path("mean"));
  for (int frame = 0; frame < frames_; ++frame) {
    if (job_.settings.affine_only) outputs.push_back(affine_path(frame));
    if (job_.writes_fields) outputs.push_back(field_path("field", frame));
    if (job_.writes_inverses) outputs.push_back(field_path("inverse", frame));
    if (!job_.labels.empty() && job_.inputs.size() > 1) outputs.push_back(image_path("labels", frame));
    if (!job_.points.empty()) outputs.push_back(points_path(frame));
  }
  return outputs;
}

std::vector<std::filesystem::path> SeriesFiles::with_report() const {
  std::vector<std::filesystem::path> outputs = output_paths();
  if (!job_.report.empty()) outputs.push_back(job_.report);
  return outputs;
}

std::vector<std::filesystem::path> SeriesFiles::input_paths() const {
  std::vector<std::filesystem::path> inputs = job_.inputs;
  inputs.insert(inputs.end(), {job_.mask, job_.labels, job_.points, job_.config, job_.device.tuning_file});
  return inputs;
}

FileNames SeriesFiles::output_names() const {
  FileNames names;
  for (const std::filesystem::path& output : output_paths()) names.push_back(output.filename());
  return names;
}

OwnFiles SeriesFiles::own_files() const {
  return {job_.folder, [this] { return unlisted_series_outputs(table_path(), named_as_of_a_series(job_.folder)); }};
}

void SeriesFiles::require_room() const {
  require_ending(job_.report, "a report", {".html", ".htm"});
  const std::vector<std::filesystem::path> outputs = with_report();
  refuse_overwriting_inputs(outputs, input_paths());
  for (const std::filesystem::path& output : outputs) refuse_nifti_twin(output);
  own_files().replaceable(output_names());
}

Outputs SeriesFiles::checked_outputs() const { return {with_report(), input_paths()}; }

// They stay, as only the user knows whether they are still wanted.
void SeriesFiles::warn_of_leftovers(const Warn& warn) const {
  std::set<std::filesystem::path> left;
  for (const std::string& name : named_as_of_a_series(job_.folder)) left.insert(job_.folder / name);
  for (const std::string& name : own_files().unchanged(named_as_of_a_series(job_.folder, further_series_names)))
    left.insert(job_.folder / name);
  for (const std::filesystem::path& output : output_paths()) left.erase(output);
  std::error_code unknown;
  for (const std::filesystem::path& input : input_paths())
    std::erase_if(left, [&](const std::filesystem::path& file) { return equivalent(file, input, unknown); });
  if (left.empty()) return;
  warn(
      fmt::format("{} file(s) of an earlier series, such as {}, will not be replaced and do not belong to this one; "
                  "remove them, or choose another folder",
                  left.size(), left.begin()->string()));
}

void SeriesFiles::publish(Outputs& outputs, const Warn& warn) const {
  const FileNames replaced = own_files().replace(output_names(), [&] { outputs.commit(); });
  if (replaced.empty()) return;
  warn(fmt::format("replaced {} file(s) that an earlier series wrote, such as {}", replaced.size(),
                   (job_.folder / replaced.front()).string()));
}

}  // namespace voxflow
