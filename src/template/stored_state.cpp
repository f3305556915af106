#include "template/stored_state.h"

#include <fmt/core.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/version.h"
#include "io/files/claimed_folder.h"
#include "io/image/write.h"
#include "template/template_folder.h"

namespace voxflow {

// NOLINTBEGIN(misc-use-internal-linkage): the library finds them by the namespace of their types.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Vec3, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mat3, rows)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FormCodes, sform, qform)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid, size, spacing, origin, direction, form_codes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(IntensityScale, dark, bright)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SubjectSurvey, digest, grid, scale, thumbnail)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SubjectFindings, grade, doubts, similarity, volume_ratio, deformation_mm)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundFigures, spacing_mm, similarity, shift_mm)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TemplateFindings, subjects, rounds, preset, ignores_turns)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TemplateState, findings, has_one_sided_blanks)
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int template_state_version = 1;
constexpr const char* surveys_name = "subjects.json";

void store_versioned(const std::filesystem::path& file, const std::string& signature, const nlohmann::json& content) {
  const nlohmann::json json{{"format_version", template_state_version}, {"signature", signature}, {"content", content}};
  Outputs outputs({file}, {});
  write_text(outputs, file, json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  outputs.commit();
}

template <typename Content>
std::optional<Content> load_versioned(const std::filesystem::path& file, const std::string& signature) {
  try {
    std::ifstream stream(file, std::ios::binary);
    const auto json = nlohmann::json::parse(stream);
    if (const int found = json.at("format_version"); found != template_state_version) {
      throw DataError(
          file, fmt::format("format_version is {}, but this voxflow reads version {}", found, template_state_version));
    }
    return json.at("signature") == signature ? std::optional(json.at("content").get<Content>()) : std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

std::string short_hash(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes)); }

void store_state(const std::filesystem::path& file, const std::string& signature, const TemplateState& state) {
  store_versioned(file, signature, state);
}

std::optional<TemplateState> load_state(const std::filesystem::path& file, const std::string& signature) {
  return load_versioned<TemplateState>(file, signature);
}

void store_surveys(const std::filesystem::path& folder, const StoredSurveys& surveys) {
  const std::filesystem::path rounds = folder / rounds_folder_name;
  const ClaimedFolder claim(rounds);
  listed_files(rounds).replace({surveys_name},
                               [&] { store_versioned(rounds / surveys_name, std::string(version()), surveys); });
}

StoredSurveys load_surveys(const std::filesystem::path& folder) {
  return load_versioned<StoredSurveys>(folder / rounds_folder_name / surveys_name, std::string(version()))
      .value_or(StoredSurveys());
}

}  // namespace voxflow
