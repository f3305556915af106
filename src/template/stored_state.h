#pragma once
// What a template's folder remembers between runs. Each function may throw a DataError.

#include <map>

#include "template/subjects.h"

namespace voxflow {

inline constexpr const char* rounds_folder_name = "rounds";

/// What the rounds so far have found. The subjects are in the order of survey_subjects(), and have no names here.
struct TemplateState {
  TemplateFindings findings{};
  bool has_one_sided_blanks = false;

  int next_round() const { return static_cast<int>(findings.rounds.size()) + 1; }
};

/// In 16 hexadecimal digits.
std::string short_hash(std::string_view bytes);

void store_state(const std::filesystem::path& file, const std::string& signature, const TemplateState& state);
/// Nothing if the file is missing or damaged, or has another signature.
std::optional<TemplateState> load_state(const std::filesystem::path& file, const std::string& signature);

/// By the stamp of each image.
using StoredSurveys = std::map<std::string, SubjectSurvey>;

void store_surveys(const std::filesystem::path& folder, const StoredSurveys& surveys);
StoredSurveys load_surveys(const std::filesystem::path& folder);

}  // namespace voxflow
