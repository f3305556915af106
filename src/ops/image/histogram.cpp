#include "ops/image/histogram.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace voxflow {
namespace {

template <typename Count>
using Histograms = std::array<std::array<Count, 256>, 2>;

/// The search for one rank: the leading bits of its sort key so far, and its rank among the keys that share them.
struct Selection {
  std::uint32_t prefix = 0;
  std::size_t rank = 0;

  void narrow(const std::array<std::size_t, 256>& counts, int shift) {
    std::uint32_t digit = 0;
    while (digit + 1 < counts.size() && rank >= counts[digit]) rank -= counts[digit++];
    prefix |= digit << shift;
  }

  /// Undoes sort_key() of cl/image/histogram.cl.
  float value() const { return std::bit_cast<float>(prefix ^ (prefix >> 31 != 0 ? 0x80000000U : 0xffffffffU)); }
};

}  // namespace

Quantiles quantiles(Device& device, const Planes& values, double low_fraction, double high_fraction) {
  return quantiles(
      device, [&](const VisitPlanes& visit) { visit(values); }, low_fraction, high_fraction);
}

Quantiles quantiles(Device& device, const PlanesInParts& parts, double low_fraction, double high_fraction,
                    const Fences& fences) {
  Selection low;
  Selection high;
  std::size_t finite = 0;
  for (std::int32_t shift = 24; shift >= 0; shift -= 8) {
    const auto known_bits = static_cast<std::uint32_t>(~std::uint64_t{0} << (shift + 8));
    Histograms<std::size_t> counts{};
    parts([&](const Planes& values) {
      Histograms<std::uint32_t> own{};
      const Buffer results = device.scratch(sizeof own);
      device.zero(results, sizeof own);
      device.launch(
          {.name = "histogram", .walks_columns = true}, values.size(),
          {values.layout, shift, known_bits, low.prefix, high.prefix, fences.low, fences.high, values, results});
      device.read(results, std::as_writable_bytes(std::span(own)));
      for (const int side : {0, 1}) std::ranges::transform(counts[side], own[side], counts[side].begin(), std::plus{});
    });
    if (known_bits == 0) {
      finite = std::accumulate(counts[0].begin(), counts[0].end(), std::size_t{0});
      if (finite == 0) return {};
      low.rank = std::llround(low_fraction * static_cast<double>(finite - 1));
      high.rank = std::llround(high_fraction * static_cast<double>(finite - 1));
    }
    // While the prefixes are equal, the kernel fills only the first histogram.
    high.narrow(counts[low.prefix == high.prefix ? 0 : 1], shift);
    low.narrow(counts[0], shift);
  }
  return {low.value(), high.value(), finite};
}

}  // namespace voxflow
