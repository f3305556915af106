#pragma once
// What the preset `auto` makes of the trials' evidence.

#include "core/summary.h"
#include "solver/options/options.h"

namespace voxflow {

/// The options themselves, unless they choose. Then those of the fitting preset, under the ones that the user gave;
/// `evidence` gets the choice and its reason.
Options chosen_options(const Options& options, StartEvidence& evidence);

/// Smooths more and trusts the images less, except in the options that the user gave.
Options suited_to_noise(Options options, const Noise& noise);

/// As chosen_options(), where there is no evidence.
Options default_choice(const Options& options);

/// All that chosen_options() may give.
std::vector<Options> possible_choices(const Options& options);

}  // namespace voxflow
