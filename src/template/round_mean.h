#pragma once

#include "runtime/device_pool.h"
#include "template/round_batch.h"

namespace voxflow {

/// The step from a round's fields to the next template. It holds only a few subjects at a time.
class RoundMean {
 public:
  /// Is given a subject's number, its field from the new template, and its image there. Several threads call it at
  /// once.
  using Keep = std::function<void(std::size_t, const Field&, const Volume&)>;

  /// `target` is the template that the rows were registered to.
  RoundMean(const TemplateJob& job, const std::vector<Subject>& subjects, const std::vector<RoundRow>& rows,
            std::filesystem::path target, Warn warn);

  /// Finds the space in which the mean of the fields is zero, and adds the round's figures.
  void find_shape(int later_rounds, TemplateFindings& findings);

  /// The affine part of each subject's field from that space.
  const std::vector<Affine>& alignments() const { return alignments_; }

  /// The mean of the subjects there, each interpolated once from its own voxels. NaN where none reaches.
  Volume image(const std::function<void(double)>& progress, const Keep& keep = {});

 private:
  Field mean_field(TemplateFindings& findings);
  Volume warped_subject(std::size_t at, const Keep& keep);

  const TemplateJob& job_;
  const std::vector<Subject>& subjects_;
  const std::vector<RoundRow>& rows_;
  std::filesystem::path target_;
  Warn warn_;
  Options options_;
  std::vector<DeviceInfo> devices_;
  DevicePool pool_;
  std::vector<Affine> affine_parts_;  ///< Of the rows' fields.
  std::vector<Affine> alignments_;
  Field correction_;  ///< From the new template to the target.
};

}  // namespace voxflow
