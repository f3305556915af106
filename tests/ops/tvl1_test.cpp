// The data term, the iteration, and the guard against folds.
#include "reference/tvl1.h"

#include <cmath>
#include <utility>

#include "ops/data_term/linearise.h"
#include "ops/field/jacobian.h"
#include "ops/iterate.h"
#include "ops/kernel_fixture.h"
#include "reference/data_term.h"
#include "reference/folds.h"
#include "reference/sampling.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using reference::tabulate;

// Noise reaches every branch of both: the Huber functions' two parts, and dual variables in and beyond the unit ball.
constexpr std::array<TvL1, 2> problems{
    {{.spacing = {1.1, 0.7, 2.3}, .lambda = 0.8, .huber_tv = 1.5, .huber_data = 0.4, .tau = 0.6},
     {.spacing = {1.9, 1.3, 1}, .lambda = 4, .huber_tv = 0, .huber_data = 0, .tau = 0.3}}};

reference::TvL1 formulas(const TvL1& problem) {
  return {problem.spacing, problem.lambda, problem.huber_tv, problem.huber_data, problem.tau};
}

/// As rof() leaves it: zero where there is no forward difference.
ExactImage as_dual(const ExactImage& image) {
  return tabulate(image.size, 9, [&](const Voxel& voxel, int entry) {
    return voxel[entry / 3] + 1 < image.size[entry / 3] ? image.at(voxel, entry) : 0;
  });
}

/// Zero in all components of every fifth voxel, as where nothing is trusted.
ExactImage with_gaps(const ExactImage& image) {
  return tabulate(image.size, image.components, [&](const Voxel& voxel, int component) {
    return dense_index(image.size, voxel) % 5 == 3 ? 0 : image.at(voxel, component);
  });
}

/// The moments of windows whose trust, means, deviations and correlation come from six planes of noise in 0..1.
ExactImage moments_from(const ExactImage& noise) {
  return with_gaps(tabulate(noise.size, 6, [&](const Voxel& voxel, int moment) {
    const auto [trust, f, w] = noise.vector(voxel).values;
    const double deviation_f = 0.1 + 0.2 * noise.at(voxel, 3);
    const double deviation_w = 0.1 + 0.2 * noise.at(voxel, 4);
    const double covariance = (2 * noise.at(voxel, 5) - 1) * deviation_f * deviation_w;
    return trust * std::array{1.0,
                              f,
                              w,
                              f * f + deviation_f * deviation_f,
                              w * w + deviation_w * deviation_w,
                              f * w + covariance}[moment];
  }));
}

// These give cells of 1×1, 2×3 and 4×2 rows and slices.
constexpr std::array<Vec3, 3> window_sigmas{{{1.5, 0.9, 2.1}, {2.2, 3.1, 3.9}, {0.6, 7, 2.7}}};

Size3 cell_of(const Windows& windows) { return {1, windows.stride[0], windows.stride[1]}; }

TEST(Windows, KeepFewerRowsAndSlicesAsTheyWiden) {
  const Size3 volume{19, 11, 9};
  EXPECT_EQ(Windows(volume, window_sigmas[0]).size, (Size3{19, 11, 9}));
  EXPECT_EQ(Windows(volume, window_sigmas[1]).size, (Size3{19, 6, 3}));
  EXPECT_EQ(Windows(volume, window_sigmas[2]).size, (Size3{19, 3, 5}));
}

TEST(Windows, AreAsWideAsAskedForDespiteTheirCells) {
  const Size3 line{1, 96, 1};
  const ExactImage rows = tabulate(line, 1, [](const Voxel& voxel, int) { return voxel[1]; });
  for (const double sigma : {1.5, 2.7, 3.98, 7.0}) {
    const Windows windows(line, Vec3(1, sigma, 1));
    const ExactImage cells = reference::blur(reference::cell_moments(rows, ExactImage(line, 2, 1), cell_of(windows)),
                                             windows.gaussian.along);
    const ExactImage moments = reference::cells_to_voxels(cells, cell_of(windows), line);
    const double mean = moments.at({0, 48, 0}, 1);
    EXPECT_NEAR(mean, 48, 1e-9);
    // Ending a Gaussian at 2.5σ narrows it by up to 5%.
    EXPECT_NEAR(std::sqrt(moments.at({0, 48, 0}, 3) - mean * mean), sigma, 0.05 * sigma);
  }
}

TEST_P(AnyKernel, Moments) {
  const ExactImage fixed = noise(1, 0, 1);
  const ExactImage warped = with_gaps(noise(2, 0, 1));
  for (const Vec3& sigma : window_sigmas) {
    const Windows windows(size, sigma);
    const Planes moments = local_moments(device, stored(fixed), stored(warped), windows);
    EXPECT_TRUE(agrees(
        moments, reference::blur(reference::cell_moments(fixed, warped, cell_of(windows)), windows.gaussian.along)));
  }
}

TEST_P(AnyKernel, Detrend) {
  const ExactImage fixed = noise(1, 0, 1);
  const ExactImage warped = with_gaps(noise(2, 0, 1));
  const Vec3 sigma{1.25, 2.6, 0.9};
  const ExactImage moments = reference::blur(reference::cell_moments(fixed, warped, {1, 1, 1}), sigma);
  const auto mean = [&](const Voxel& voxel, int which) {
    return moments.at(voxel, which) / std::max(moments.at(voxel, 0), 1e-12);
  };
  const Planes changed = stored(warped);
  const Planes detrended_fixed = detrend(device, stored(fixed), changed, sigma);
  EXPECT_TRUE(agrees(detrended_fixed,
                     tabulate(size, 1, [&](const Voxel& voxel, int) { return fixed.at(voxel, 0) - mean(voxel, 1); })));
  EXPECT_TRUE(agrees(changed, tabulate(size, 2, [&](const Voxel& voxel, int plane) {
                       return warped.at(voxel, plane) - (plane == 0 ? mean(voxel, 2) : 0);
                     })));
}

TEST_P(FloatKernel, Coefficients) {
  const ExactImage moments = moments_from(noise(6, 0, 1));
  for (const Muting muting : {Muting::None, Muting::Unlike, Muting::AnyContrast}) {
    const Planes coefficients = local_coefficients(device, floats(moments), {0.05F, muting});
    // A variance is the difference of two moments that are up to a hundred times larger.
    EXPECT_TRUE(agrees(coefficients,
                       reference::coefficients(moments, 0.05, muting == Muting::AnyContrast, muting == Muting::Unlike),
                       2e-4));
  }
  EXPECT_TRUE(agrees(local_coefficients(device, floats(moments), {0.05F, Muting::PlainWhereUnlike}),
                     reference::mixed_coefficients(moments, 0.05), 2e-4));
}

TEST_P(FloatKernel, Correlation) {
  for (const ExactImage& moments : {moments_from(noise(6, 0, 1)), ExactImage(size, 6)}) {
    const Similarity found = local_similarity(device, floats(moments), 0.15);
    EXPECT_NEAR(found.correlation, reference::similarity(moments, 0.15, false), 1e-5);
    EXPECT_NEAR(found.any_contrast, reference::similarity(moments, 0.15, true), 1e-5);
  }
}

TEST_P(AnyStencil, Linearise) {
  const ExactImage fixed = noise(1, 0, 1);
  const ExactImage warped = with_gaps(noise(2, 0, 1));
  const ExactImage base = noise(3, -1, 1);
  const Vec3 per_spacing{0.9, 1.4, 0.4};
  const auto data_term = [&](const Windows& windows, const Planes& coefficients) {
    return linearise(device, stored(fixed), stored(warped), stored(base), per_spacing, windows, coefficients);
  };
  for (const Vec3& sigma : window_sigmas) {
    const Windows windows(size, sigma);
    const ExactImage cells = noise(windows.size, 3, -3, 3);
    const ExactImage coefficients = reference::cells_to_voxels(cells, cell_of(windows), size);
    EXPECT_TRUE(agrees(data_term(windows, floats(cells)),
                       reference::linearise(fixed, warped, base, per_spacing, coefficients), 2e-5));
  }
  const ExactImage raw = tabulate(size, 3, [](const Voxel&, int which) { return which < 2 ? 1 : 0; });
  EXPECT_TRUE(agrees(data_term(Windows(size, window_sigmas[1]), {}),
                     reference::linearise(fixed, warped, base, per_spacing, raw)));
}

// The schedule Fused takes the narrow window in one pass.
TEST_P(AnyStencil, LineariseStandardised) {
  const ExactImage fixed = noise(1, 0, 1);
  const ExactImage warped = with_gaps(noise(2, 0, 1));
  const ExactImage base = noise(3, -1, 1);
  const Vec3 per_spacing{0.9, 1.4, 0.4};
  for (const double sigma : {0.8, 3.9}) {
    const Windows windows(size, {sigma, {1, 1.2, 1.7}});
    const ExactImage moments =
        reference::blur(reference::cell_moments(fixed, warped, cell_of(windows)), windows.gaussian.along);
    const ExactImage coefficients =
        reference::cells_to_voxels(reference::coefficients(moments, 0.2, false, false), cell_of(windows), size);
    EXPECT_TRUE(agrees(linearise_standardised(device, stored(fixed), stored(warped), stored(base), per_spacing, windows,
                                              {0.2F, Muting::None}),
                       reference::linearise(fixed, warped, base, per_spacing, coefficients), 2e-5))
        << sigma;
  }
}

TEST_P(AnyStencil, Flow) {
  const ExactImage dual = as_dual(noise(9, -0.5, 0.5));
  const ExactImage data_term = with_gaps(noise(4, -1, 1));
  const ExactImage previous = noise(3, -1, 1);
  for (const TvL1& problem : problems) {
    const ExactImage expected = formulas(problem).flow(dual, data_term, previous);
    const ExactImage ahead = mix(2, expected, -1, previous);
    for (const bool in_place : {false, true}) {
      const Planes start = stored(previous);
      const Planes primal = in_place ? start : stored_output(3);
      const Planes extrapolated = stored_output(3);
      flow(device, problem, stored(dual), stored(data_term), start, primal, extrapolated);
      EXPECT_TRUE(agrees(primal, expected));
      EXPECT_TRUE(agrees(extrapolated, ahead, 4e-6));
    }
  }
}

TEST_P(AnyStencil, Rof) {
  const ExactImage before = as_dual(noise(9, -0.6, 0.6));
  const ExactImage extrapolated = noise(3, -1, 1);
  for (const TvL1& problem : problems) {
    const Planes dual = stored(before);
    rof(device, problem, stored(extrapolated), dual);
    EXPECT_TRUE(agrees(dual, formulas(problem).rof(extrapolated, before)));
  }
}

// The counts end both within and after a pass of the schedule Fused. Each call goes on with the last one's p, unless
// that was dropped.
TEST_P(AnyStencil, Iterate) {
  const TvL1& problem = problems[0];
  Planes dual;
  ExactImage p(size, 9);
  for (const int count : {1, 4, 2, 5, 3}) {
    const ExactImage data_term = with_gaps(noise(4, -1, 1));
    const ExactImage base = noise(3, -1, 1);
    ExactImage y = base;
    for (int iteration = 0; iteration < count; ++iteration) {
      const ExactImage before = std::exchange(y, formulas(problem).flow(p, data_term, y));
      p = formulas(problem).rof(mix(2, y, -1, before), p);
    }
    const Planes step = stored(base);
    iterate(device, problem, count, stored(data_term), step, dual, count == 5 ? Dual::Dropped : Dual::Kept);
    if (count == 5) p = ExactImage(size, 9);
    EXPECT_TRUE(agrees(step, mix(1, y, -1, base), count * (format == Format::Half ? half_rounding : 2e-6))) << count;
  }
}

// From zero and within the unit ball, rof gives σ∇y. From zero and without a data term, flow gives τ·div p.
TEST_P(AnyStencil, GradientAndDivergenceAreAdjoint) {
  const TvL1 problem{.spacing = spacing, .tau = 0.7};
  const ExactImage y = noise(3, -0.5, 0.5);
  const ExactImage p = as_dual(noise(9, -1, 1));
  const Planes gradient = stored(ExactImage(size, 9));
  rof(device, problem, stored(y), gradient);
  const Planes divergence = stored_output(3);
  flow(device, problem, stored(p), stored(ExactImage(size, 4)), stored(ExactImage(size, 3)), divergence,
       stored_output(3));

  double sum = 0;
  double squares = 0;
  const auto add_inner_product = [&](const ExactImage& left, const ExactImage& right, double scale) {
    for (std::size_t i = 0; i < left.values.size(); ++i) {
      const double term = scale * left.values[i] * right.values[i];
      sum += term;
      squares += term * term;
    }
  };
  add_inner_product(from_device(device, gradient), p, problem.tau);
  add_inner_product(y, from_device(device, divergence), formulas(problem).dual_step(size));
  EXPECT_EQ(squares > 0, voxel_count(size) > 1);
  EXPECT_LE(std::abs(sum), (format == Format::Half ? half_rounding : 1e-6) * std::sqrt(squares));
}

TEST_P(AnyStencil, Energy) {
  const ExactImage primal = noise(3, -1, 1);
  const ExactImage data_term = with_gaps(noise(4, -1, 1));
  for (const TvL1& problem : problems) {
    const Energy found = energy(device, problem, stored(primal), stored(data_term));
    EXPECT_NEAR(found.data, formulas(problem).data_energy(primal, data_term), 1e-5);
    EXPECT_NEAR(found.smoothness, formulas(problem).smoothness_energy(primal), 1e-5);
  }
}

TEST_P(FloatStencil, Jacobian) {
  const ExactImage field = noise(3, -0.6, 0.6);
  const Mat3 oblique_and_mirrored = Mat3::rotation({0.4, -0.7, 0.2}) * Mat3::diagonal({1.2, -0.8, 2});
  for (const Mat3& edges : {Mat3::diagonal(spacing), oblique_and_mirrored}) {
    const Planes least = float_output(1);
    const Planes copy = float_output(3);
    jacobian(device, floats(field), edges, Determinant::Least, least, copy);
    EXPECT_TRUE(agrees(copy, field, 0));
    EXPECT_TRUE(agrees(least, reference::least_jacobian(field, edges)));
    const Planes mean = float_output(1);
    jacobian(device, floats(field), edges, Determinant::Mean, mean);
    EXPECT_TRUE(agrees(mean, reference::central_jacobian(field, edges)));
  }
}

TEST_P(FloatStencil, Erode) {
  const ExactImage image = noise(1, -1, 3);
  const Planes eroded = float_output(1);
  erode(device, floats(image), eroded);
  EXPECT_TRUE(agrees(eroded, reference::erode(image), 0));
}

TEST_P(FloatStencil, Unfold) {
  const ExactImage field = noise(3, -2, 2);
  const ExactImage determinants = noise(1, -0.1, 3);
  const Planes relaxed = floats(field);
  unfold(device, floats(field), spacing, floats(determinants), 0.4, relaxed);
  EXPECT_TRUE(agrees(relaxed, reference::unfold(field, spacing, determinants, 0.4)));
}

}  // namespace
}  // namespace voxflow
