#pragma once

#include "core/error.h"
#include "core/landmarks.h"
#include "field/measure/label_map.h"
#include "report/evaluation.h"
#include "solver/options/options.h"

namespace voxflow {

/// A measure is taken if its inputs are there. Each array has the fixed side first.
struct EvaluateInputs {
  Named<Chain> chain;
  std::optional<Grid> fixed_grid{};
  std::optional<std::array<Named<Volume>, 2>> images{};
  std::optional<Named<LandmarkPairs>> points{};
  std::optional<std::array<Named<LabelMap>, 2>> labels{};
  std::optional<Named<Chain>> inverse{};
  std::optional<Named<LabelMap>> mask{};
  Options options{};  ///< Those that the similarity depends on.
};

std::vector<Figure> evaluate(Device& device, const EvaluateInputs& inputs, const Warn& warn);

/// NaN if any is: a mean over the rest would reward a segmentation for missing a structure.
double mean_of(const std::vector<double>& scores);

/// The distances between the landmarks, before and after the chain.
std::array<Moments, 2> landmark_errors(const Chain& chain, const Named<LandmarkPairs>& points, const Warn& warn);

}  // namespace voxflow
