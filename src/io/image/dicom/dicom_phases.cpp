#include "io/image/dicom/dicom_phases.h"

#include <algorithm>
#include <cmath>
#include <regex>
#include <set>

#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/image/dicom/dicom_stack.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

struct TimedSlice {
  const DicomFile* file;
  const DicomFrame* frame;

  auto order() const {
    const DicomTime& time = frame->time;
    return std::tuple(time.phase, time.acquired, time.trigger, file->instance_number, frame->number);
  }
};

/// All slices at one position, in order of time.
using SliceHistory = std::vector<TimedSlice>;

/// Frames whose temporal positions differ are times, whatever stack or dimension the scanner files them under.
const char* difference_in_kind(const DicomFrame& a, const DicomFrame& b, bool in_one_series) {
  if (const char* kinds = a.kind.difference(b.kind)) return kinds;
  if (a.time.phase != b.time.phase) return nullptr;
  if (a.kind.dimensions != b.kind.dimensions) return "steps along a dimension that is not time";
  return in_one_series && a.kind.stack != b.kind.stack ? "stacks" : nullptr;
}

void require_one_kind(const TimedSlice& a, const TimedSlice& b) {
  if (const char* kinds = difference_in_kind(*a.frame, *b.frame, a.file->series_uid == b.file->series_uid))
    throw mixed_kinds(*a.file, *b.file, kinds);
}

void sort_by_time(SliceHistory& history) {
  std::ranges::sort(history, {}, &TimedSlice::order);
  for (std::size_t at = 1; at < history.size(); ++at) {
    require_one_kind(history[at - 1], history[at]);
    require_one_kind(history[0], history[at]);  // Small steps add up.
    if (history[at - 1].order() == history[at].order()) {
      throw FileFault("{} and {} lie at one position, and nothing says which came first",
                      history[at - 1].file->path.filename().string(), history[at].file->path.filename().string());
    }
  }
}

std::vector<SliceHistory> by_position(const DicomSeries& series) {
  constexpr double same_place = 0.01;
  std::vector<SliceHistory> histories;
  for (const DicomFile& file : series) {
    for (const DicomFrame& frame : file.frames) {
      const auto history = std::ranges::find_if(histories, [&](const SliceHistory& other) {
        const std::optional<Vec3>& place = other[0].frame->position;
        return place && frame.position ? norm(*place - *frame.position) < same_place : place == frame.position;
      });
      (history == histories.end() ? histories.emplace_back() : *history).push_back({&file, &frame});
    }
  }
  return histories;
}

std::vector<SliceHistory> histories_of(const DicomSeries& series) {
  std::vector<SliceHistory> histories = by_position(series);
  for (SliceHistory& history : histories) sort_by_time(history);
  return histories;
}

/// The mean step of the first clock that keeps running.
std::optional<double> time_step_of(const SliceHistory& history) {
  for (const auto clock : {&DicomTime::trigger, &DicomTime::acquired}) {
    const auto seconds = [&](const TimedSlice& slice) { return slice.frame->time.*clock; };
    if (history.size() > 1 && std::ranges::adjacent_find(history, std::greater_equal(), seconds) == history.end())
      return (seconds(history.back()) - seconds(history.front())) / static_cast<double>(history.size() - 1);
  }
  return std::nullopt;
}

DicomSeries slices_of_phase(const std::vector<SliceHistory>& histories, std::size_t phase) {
  std::map<const DicomFile*, std::vector<DicomFrame>> frames;
  for (const SliceHistory& history : histories) frames[history[phase].file].push_back(*history[phase].frame);
  DicomSeries series;
  for (auto& [file, chosen] : frames) series.emplace_back(*file).frames = std::move(chosen);
  return series;
}

/// As in "Gated, 30.0%" or "T=30%".
std::optional<double> percent_in(const std::string& description) {
  static const std::regex percent(R"((\d{1,3}(\.\d{1,3})?) ?%)");
  std::smatch match;
  return std::regex_search(description, match, percent) ? to_number(match.str(1)) : std::nullopt;
}

/// 4D CT comes with such summaries of its phases, on the same grid.
bool summarises_phases(const DicomFile& file) {
  static const std::regex words("(^|[^a-z])(ave|avg|average|aveip|aip|mean|mip|maxip|minip)([^a-z]|$)");
  return std::regex_search(lowered(file.description), words);
}

/// By the percentages in their descriptions if those differ, or else by their numbers; false if neither do.
bool sort_as_phases(std::vector<const DicomSeries*>& all) {
  using Key = std::optional<double> (*)(const DicomSeries*);
  const Key by_percent = [](const DicomSeries* series) { return percent_in(series->front().description); };
  const Key by_number = [](const DicomSeries* series) { return series->front().series_number; };
  for (const Key key : {by_percent, by_number}) {
    std::ranges::sort(all, {}, key);
    if (key(all.front()) && std::ranges::adjacent_find(all, {}, key) == all.end()) return true;
  }
  return false;
}

FileFault unclear_phases(const DicomArchive& archive, std::string_view cause) {
  return FileFault("holds {} DICOM series that {}; choose one with {}, or list a folder for each phase:{}",
                   archive.size(), cause, setting("uid"), dicom_listing(archive));
}

/// Along the normal, so that series on one grid give the same slice.
const DicomFrame& lowest_frame(const DicomSeries& series) {
  const DicomFrame* lowest = series.front().frames.data();
  const Vec3 normal = cross(lowest->along_row, lowest->along_column);
  for (const DicomFile& file : series) {
    for (const DicomFrame& frame : file.frames) {
      if (dot(frame.position.value_or(Vec3()) - lowest->position.value_or(Vec3()), normal) < 0) lowest = &frame;
    }
  }
  return *lowest;
}

DicomPhases phases_across(const DicomArchive& archive, std::vector<const DicomSeries*> all, const Warn& warn) {
  if (!sort_as_phases(all)) throw unclear_phases(archive, "have no order");
  DicomPhases result;
  const Grid model = stack_slices(*all.front(), warn).grid;
  for (const DicomSeries* series : all) {
    const DicomFile& first = series->front();
    const Grid grid = stack_slices(*series, warn).grid;
    if (grid.size != model.size || norm(grid.origin - model.origin) > 0.5 * model.finest_spacing())
      throw unclear_phases(archive, "lie on different grids");
    if (const char* kinds = difference_in_kind(lowest_frame(*series), lowest_frame(*all.front()), false))
      throw unclear_phases(archive, fmt::format("are different {}, not times", kinds));
    result.phases.push_back({first.description.empty() ? first.series_uid : first.description, *series});
  }
  return result;
}

}  // namespace

Warn warning_once(const Warn& warn) {
  return [warn, seen = std::make_shared<std::set<std::string>>()](const std::string& message) {
    if (seen->insert(message).second) warn(message);
  };
}

bool repeats_each_slice(const DicomSeries& series) {
  const std::vector<SliceHistory> histories = by_position(series);
  const auto [shortest, longest] = std::ranges::minmax_element(histories, {}, &SliceHistory::size);
  return shortest->size() > 1 && shortest->size() == longest->size();
}

DicomPhases phases_within(const DicomSeries& series) {
  const std::vector<SliceHistory> histories = histories_of(series);
  const auto [shortest, longest] = std::ranges::minmax_element(histories, {}, &SliceHistory::size);
  if (shortest->size() != longest->size()) {
    throw FileFault("slices are missing: the position of {} has {} phase(s), and that of {} has {}",
                    shortest->front().file->path.filename().string(), shortest->size(),
                    longest->front().file->path.filename().string(), longest->size());
  }
  DicomPhases result{.time_step = time_step_of(histories[0])};
  for (std::size_t phase = 0; phase < histories[0].size(); ++phase) {
    result.phases.push_back({histories[0][phase].file->path.filename().string(), slices_of_phase(histories, phase)});
  }
  return result;
}

DicomPhases find_dicom_phases(DicomArchive archive, const std::string& series_uid, const Warn& warn) {
  if (series_uid.empty()) archive = without_companions(archive, warn);
  if (archive.size() < 2 || !series_uid.empty()) return phases_within(choose_dicom_series(archive, series_uid));

  std::vector<const DicomSeries*> volumes;
  DicomSeries cines;
  for (auto& [uid, series] : archive) {
    tidy_dicom_series(series);
    const std::vector<SliceHistory> histories = histories_of(series);
    if (summarises_phases(series[0]) || is_localizer(series[0])) {
      warn(fmt::format("passes over the series {} \"{}\", which is no phase", uid, series[0].description));
    } else if (histories[0].size() == 1) {
      volumes.push_back(&series);
    } else if (histories.size() == 1) {
      cines.insert(cines.end(), series.begin(), series.end());
    } else {
      throw unclear_phases(archive, "are not the phases of one scan");
    }
  }
  if (volumes.empty() == cines.empty()) throw unclear_phases(archive, "are not the phases of one scan");
  if (cines.empty()) return phases_across(archive, volumes, warn);
  for (const SliceHistory& history : histories_of(cines)) {
    const auto uid_of = [](const TimedSlice& slice) { return slice.file->series_uid; };
    if (std::ranges::adjacent_find(history, std::not_equal_to(), uid_of) != history.end())
      throw unclear_phases(archive, "repeat a slice");
  }
  return phases_within(cines);
}

}  // namespace voxflow
