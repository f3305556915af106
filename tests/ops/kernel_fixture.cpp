#include "ops/kernel_fixture.h"

#include <cmath>

namespace voxflow {
namespace {

// Between them, these end past a tile's edge along each axis for every schedule, fill whole rows and bricks so that
// no padding parts them, and have axes of one and of two voxels.
constexpr std::array<Size3, 8> sizes{
    {{19, 11, 9}, {67, 5, 3}, {3, 35, 2}, {16, 8, 8}, {1, 2, 17}, {2, 1, 5}, {7, 9, 1}, {1, 1, 1}}};

auto cases(bool with_half, bool is_stencil) {
  std::vector<KernelCase> all;
  for (const Configuration& configuration : configurations()) {
    if ((configuration.format == Format::Half && !with_half) || (configuration.stencils_only && !is_stencil)) continue;
    for (const Size3& size : sizes) all.push_back({&configuration, size});
  }
  return testing::ValuesIn(all);
}

}  // namespace

std::ostream& operator<<(std::ostream& stream, const KernelCase& kernel_case) {
  return stream << kernel_case.configuration->name << "_" << to_string(kernel_case.size);
}

testing::AssertionResult AnyKernel::agrees(const Planes& planes, const ExactImage& expected, double tolerance) {
  const ExactImage found = from_device(device, planes);
  if (found.size != expected.size || found.components != expected.components) {
    return testing::AssertionFailure() << "the shapes differ";
  }
  if (planes.format == Format::Half) tolerance += half_rounding;
  for (std::size_t i = 0; i < found.values.size(); ++i) {
    const double value = found.values[i];
    const double truth = expected.values[i];
    if (value == truth || (std::isnan(value) && std::isnan(truth))) continue;
    if (std::abs(value - truth) / std::max(1.0, std::abs(truth)) <= tolerance) continue;
    const auto [width, height, depth] = found.size;
    return testing::AssertionFailure() << "component " << i / width / height / depth << " at (" << i % width << ", "
                                       << i / width % height << ", " << i / width / height % depth << ") is " << value
                                       << ", not " << truth;
  }
  return testing::AssertionSuccess();
}

INSTANTIATE_TEST_SUITE_P(, AnyKernel, cases(true, false), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, FloatKernel, cases(false, false), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, AnyStencil, cases(true, true), testing::PrintToStringParamName());
INSTANTIATE_TEST_SUITE_P(, FloatStencil, cases(false, true), testing::PrintToStringParamName());

}  // namespace voxflow
