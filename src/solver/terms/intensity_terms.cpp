#include "solver/terms/intensity_terms.h"

#include <algorithm>

#include "ops/data_term/linearise.h"

namespace voxflow {
namespace {

/// The Huber norm of one residual between a fixed and a warped intensity.
class IntensityTerm : public DataTerm {
 public:
  explicit IntensityTerm(double weight) : weight_(weight) {}

  void add_to(const TermInput& input, QuadraticForm& form) const override {
    const TvL1& problem = input.problem;
    // Pure L1 has no parabola at zero.
    form.add_residual(linearise(input),
                      {float(weight_ * problem.lambda * problem.tau), float(std::max(problem.huber_data, 0.01))});
  }

  double energy(const TermInput& input) const override {
    return weight_ * voxflow::energy(input.device, input.problem, input.base, linearise(input)).data;
  }

 protected:
  /// A channel without weight must not pull, even if it is the only one.
  Vec3 gradient_scale(const Level& level) const {
    return Mat3::diagonal(weight_ > 0 ? level.free_axes : Vec3{}) * level.in_voxels(1);
  }

 private:
  double weight_;
};

/// Brightness constancy, as in Zach, Pock and Bischof (2007).
class IntensityDifference : public IntensityTerm {
 public:
  using IntensityTerm::IntensityTerm;

  Planes linearise(const TermInput& input) const override {
    return voxflow::linearise(input.device, input.fixed.image, input.warped(), input.base, gradient_scale(input.level),
                              {input.base.size(), Vec3{}}, {});
  }
};

/// The difference of intensities that are standardised in Gaussian windows. Its square is local normalised
/// cross-correlation (LNCC), but for a factor and a constant.
class LocalCorrelation : public IntensityTerm {
 public:
  LocalCorrelation(double weight, double window, double eps, Muting muting)
      : IntensityTerm(weight), window_(window), standardising_{float(eps), muting} {}

  Planes linearise(const TermInput& input) const override {
    Device& device = input.device;
    const Level& level = input.level;
    const Planes moving = input.warped();
    const Planes fixed =
        level.trend > 0 ? detrend(device, input.fixed.image, moving, {level.trend, level.spacing}) : input.fixed.image;
    return linearise_standardised(device, fixed, moving, input.base, gradient_scale(level),
                                  {level.fixed.size, {window_, level.spacing}}, standardising_);
  }

 private:
  double window_;
  Standardising standardising_;
};

}  // namespace

std::shared_ptr<const DataTerm> intensity_term(const Options& options, double weight, bool sees_context) {
  if (options.residual == Residual::Raw) return std::make_shared<IntensityDifference>(weight);
  if (options.residual == Residual::Mixed)
    return std::make_shared<LocalCorrelation>(weight, options.window, options.eps, Muting::PlainWhereUnlike);
  // Beyond a mask the volumes need not agree.
  const Muting same_contrast = sees_context ? Muting::Unlike : Muting::None;
  return std::make_shared<LocalCorrelation>(
      weight, options.window, options.eps,
      options.residual == Residual::AnyContrast ? Muting::AnyContrast : same_contrast);
}

}  // namespace voxflow
