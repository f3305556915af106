#pragma once

#include "ops/cells/pooled_step.h"
#include "ops/tgv/tgv.h"
#include "solver/deform/initial_field.h"
#include "solver/terms/data_term.h"

namespace voxflow {

/// A Comparison on the device.
struct LoadedComparison {
  const DataTerm* term;
  MaskedImage fixed;
  MaskedImage moving;
};

/// A level, or a block of one, on the device.
struct LevelTask {
  Device& device;
  const Options& options;
  Format format;
  Level level;       ///< With both grids cut to the block.
  Affine to_moving;  ///< From fixed to moving voxel indices, through the alignment.
  Planes field;      ///< u, in the level's units.
  InitialField initial_field{};
  std::vector<LoadedComparison> data{};

  /// The first moving image under this field, as warp() gives it.
  Planes warped(const Planes& by, MaskContext context = MaskContext::Kept) const;
};

/// The grid on which a level's steps are solved and smoothed.
Cells step_cells(const Options& options, const Level& level);

/// Improves the task's field in place, one warp at a time; docs/method.md describes the steps.
class LevelSolver {
 public:
  explicit LevelSolver(const LevelTask& task);

  /// The dual variable lasts from warp to warp, until it is dropped.
  void warp_once(Dual afterwards);

  /// The energy of the field as it stands. Costs about half a warp, and does not change the result.
  Energy current_energy() const;

 private:
  Planes penalised_part() const;
  void for_each_term(const Planes& base, const std::function<void(const DataTerm&, const TermInput&)>& visit) const;
  Planes linearise_terms(const Planes& base) const;
  Planes solve_step(Dual afterwards);
  void take_step(Planes step) const;

  const LevelTask& task_;
  Device& device_;
  const Options& options_;
  const Level& level_;
  TvL1 problem_;
  Cells cells_;
  Planes dual_;
  TgvState tgv_;
};

}  // namespace voxflow
