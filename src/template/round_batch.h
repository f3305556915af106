#pragma once

#include "template/template_folder.h"

namespace voxflow {

/// What one subject's registration in a round left.
struct RoundRow {
  std::filesystem::path field;
  Affine alignment{};
  double similarity = 0;
  Grade grade = Grade::Good;
  std::vector<std::string> doubts{};
  std::string chosen_preset{};  ///< Empty unless `auto` chose one.
  bool has_one_sided_blank = false;
};

/// As the job says, or else enough to keep these devices busy.
std::size_t subjects_at_once(const TemplateJob& job, const std::vector<DeviceInfo>& devices);

/// Registers each subject to the template of the state's next round.
BatchJob round_batch(const TemplateJob& job, const std::vector<Subject>& subjects, const TemplateFolder& folder,
                     const TemplateState& state, const Shard& shard);

/// Once all rows of that batch are done.
std::vector<RoundRow> read_round(const TemplateFolder& folder, const std::vector<Subject>& subjects, int round);

/// Takes over the similarities, the verdicts, and what later rounds need not find out again.
void learn_from_round(const std::vector<RoundRow>& rows, TemplateState& state);

}  // namespace voxflow
