#include "field/measure/vote.h"

#include <map>
#include <numeric>

#include "ops/measure/average.h"

namespace voxflow {
namespace {

/// Scaled by a power of ten, so that 0.1 and 0.2 tie with 0.3 in any order.
std::vector<std::int32_t> whole_weights(const std::vector<double>& weights) {
  const double scale = std::pow(10.0, 8 - std::floor(std::log10(std::reduce(weights.begin(), weights.end()))));
  std::vector<std::int32_t> whole(weights.size());
  std::ranges::transform(weights, whole.begin(), [&](double weight) { return std::lround(scale * weight); });
  return whole;
}

/// The candidates with the most weight at one voxel of a block, in rising order.
std::vector<std::int32_t> leaders_at(std::span<const std::int32_t> ballots, const std::vector<std::int32_t>& weights,
                                     std::size_t voxel) {
  const std::size_t block = ballots.size() / weights.size();
  std::map<std::int32_t, std::int32_t> votes;
  std::int32_t most = 0;
  for (std::size_t voter = 0; voter < weights.size(); ++voter)
    most = std::max(most, votes[ballots[voter * block + voxel]] += weights[voter]);
  std::vector<std::int32_t> leaders;
  for (const auto& [candidate, weight] : votes) {
    if (weight == most) leaders.push_back(candidate);
  }
  return leaders;
}

}  // namespace

void LabelVote::add(const LabelMap& labels, double weight) {
  grid_ = labels.grid;
  weights_.push_back(weight);
  std::vector<Run>& runs = voters_.emplace_back();
  for (std::size_t end = 1; end <= labels.places.size(); ++end) {
    if (end == labels.places.size() || labels.places[end] != labels.places[end - 1])
      runs.push_back({labels.ids[labels.places[end - 1]], end});
  }
  ids_.insert(ids_.end(), labels.ids.begin(), labels.ids.end());
  std::ranges::sort(ids_);
  ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
}

void LabelVote::fill_ballots(std::vector<std::int32_t>& ballots, std::size_t start, std::size_t block) const {
  const std::size_t stop = std::min(start + block, grid_.voxels());
  for (std::size_t voter = 0; voter < voters_.size(); ++voter) {
    auto run = std::ranges::upper_bound(voters_[voter], start, {}, &Run::end);
    for (std::size_t voxel = start; voxel < stop; voxel = (run++)->end) {
      std::fill_n(&ballots[voter * block + voxel - start], std::min(run->end, stop) - voxel,
                  std::ranges::lower_bound(ids_, run->id) - ids_.begin());
    }
  }
}

Tally LabelVote::tally(Device& device) const {
  constexpr int width = 256;
  constexpr std::size_t most_bytes = 64 << 20;
  const std::size_t row_bytes = sizeof(std::int32_t) * width * (voters_.size() + 1);
  const std::size_t rows =
      std::clamp<std::size_t>(std::min(most_bytes, device.free_bytes() / 2) / row_bytes, 1, grid_.voxels() / width + 1);
  const std::size_t block = rows * width;
  const std::vector<std::int32_t> weights = whole_weights(weights_);
  Tally found{grid_, std::vector<std::int32_t>(grid_.voxels())};
  std::map<std::vector<std::int32_t>, std::int32_t> known_ties;
  std::vector<std::int32_t> ballots(block * voters_.size());
  for (std::size_t start = 0; start < grid_.voxels(); start += block) {
    fill_ballots(ballots, start, block);
    const std::vector<std::int32_t> winners = vote(device, ballots, weights, width, static_cast<int>(rows));
    for (std::size_t at = 0; at < std::min(block, grid_.voxels() - start); ++at) {
      found.winners[start + at] = winners[at];
      if (winners[at] >= 0) continue;
      const auto [tie, is_new] = known_ties.try_emplace(leaders_at(ballots, weights, at), found.ties.size());
      if (is_new) found.ties.push_back(tie->first);
      found.winners[start + at] = ~tie->second;
    }
  }
  return found;
}

Image LabelVote::result(Device& device) const {
  const std::vector<std::int32_t> winners = share_ties(tally(device));
  Image image = allocate_image({grid_, PixelType::int64});
  const Pixels elected = image.volume();
  for (std::size_t voxel = 0; voxel < winners.size(); ++voxel) elected.set(voxel, ids_[winners[voxel]]);
  return image;
}

}  // namespace voxflow
