#pragma once
// A blank is one exact value that fills the outer parts of a volume: around a reconstruction cylinder, an ultrasound
// cone or a stripped brain. It may just as well be clipped air, so only the other volume can tell whether it is
// missing.

#include "solver/memory/storage.h"

namespace voxflow {

struct Blank {
  float value;
  Volume region;  ///< 1 where it lies, on a coarse lattice over its volume.
};

/// Nothing if there is none, or if the volume would have too little to match without its edge.
std::optional<Blank> find_blank(const Volume& volume);

/// The parts of a blank near whose edge `other` shows tissue, if there are any. `to_other` maps world points.
std::optional<Blank> one_sided_part(const Blank& blank, const Volume& other,
                                    const std::function<Vec3(const Vec3&)>& to_other);

/// Whether the blank cuts through tissue in the very same voxels as the other volume's. Anatomy does not repeat so
/// exactly.
bool is_edge_of_view(const Blank& blank, const Volume& volume, const Blank& other);

/// A prepared image on `grid` in which the blank, and about `rim` voxels around it, are missing. The blank's value must
/// be scaled as the image is.
StoredImage without_blank(const SolverJob& job, const StoredImage& image, const Grid& grid, const Blank& blank,
                          double rim);

/// Likewise wherever another image on that grid has no trust.
StoredImage without_gaps_of(const SolverJob& job, const StoredImage& image, const Grid& grid, const StoredPlanes& mask);

}  // namespace voxflow
