#pragma once

#include "field/measure/intensity_scale.h"
#include "template/template_job.h"

namespace voxflow {

/// What one reading of an image shows.
struct SubjectSurvey {
  std::string digest;  ///< Of its voxels and their places.
  Grid grid;
  IntensityScale scale;
  std::vector<float> thumbnail;  ///< The same for an image that is shifted or enlarged.
};

struct Subject {
  std::filesystem::path file;
  std::size_t place = 0;  ///< Among the job's images.
  std::string name{};     ///< Unique, and safe as a file's.
  SubjectSurvey survey{};
};

/// In the order of their digests, so that nothing depends on the order of the images. Reads only those that the job's
/// folder, which must be claimed, has no survey of.
std::vector<Subject> survey_subjects(const TemplateJob& job);

/// The one whose thumbnail is closest to the mean of all.
std::size_t most_typical(const std::vector<Subject>& subjects);

/// On its IntensityScale.
Volume read_scaled(const TemplateJob& job, const Subject& subject);

/// What decides how the images are read, as text.
std::string reading_facts(const ReadOptions& reading);

}  // namespace voxflow
