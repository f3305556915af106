#pragma once

#include "core/image/volume.h"
#include "report/measure_table.h"
#include "report/verdict.h"

namespace voxflow {

/// How one subject compares with the template.
struct SubjectFindings {
  std::string name{};
  std::string file{};
  Grade grade = Grade::Good;          ///< Of the search for its start.
  std::vector<std::string> doubts{};  ///< The reasons for a poor grade.
  double similarity = 0;
  double volume_ratio = 1;    ///< Of its affine part: above 1 if it is larger than the template.
  double deformation_mm = 0;  ///< The mean length of the rest, over the template's foreground.
};

struct RoundFigures {
  double spacing_mm = 0;
  double similarity = 0;  ///< The subjects' mean.
  double shift_mm = 0;    ///< The mean length of the mean field, by which the template's foreground then moved.
};

struct TemplateFindings {
  std::vector<SubjectFindings> subjects{};
  std::vector<RoundFigures> rounds{};
  std::string preset{};
  bool ignores_turns = false;  ///< Whether each subject's rotation was left out of the mean shape.
};

/// For each subject, why it is an outlier; empty if it is none.
std::vector<std::string> outlier_reasons(const std::vector<SubjectFindings>& subjects);

MeasureTable subjects_table(const std::vector<SubjectFindings>& subjects);

/// An HTML picture of each middle slice, with up to so many pixels along a side. The volume is on its IntensityScale.
std::string middle_slices_html(const Volume& volume, int most_pixels);

/// `pictures` are those of each subject in the template's space.
std::string template_page(const TemplateFindings& findings, const Volume& image,
                          const std::vector<std::string>& pictures);

}  // namespace voxflow
