#include "field/measure/vote.h"

#include <map>
#include <numeric>
#include <utility>

namespace voxflow {
namespace {

/// Scaled by a power of ten, so that 0.1 and 0.2 tie with 0.3 in any order.
std::vector<std::int32_t> whole_weights(const std::vector<double>& weights) {
  const double scale = std::pow(10.0, 8 - std::floor(std::log10(std::reduce(weights.begin(), weights.end()))));
  std::vector<std::int32_t> whole(weights.size());
  std::ranges::transform(weights, whole.begin(), [&](double weight) { return std::lround(scale * weight); });
  return whole;
}

/// The candidates with the most weight, in rising order. `votes` has a zero for each candidate, before and after.
void find_leaders(const std::vector<std::int32_t>& ballots, const std::vector<std::int32_t>& weights,
                  std::vector<std::int32_t>& votes, std::vector<std::int32_t>& leaders) {
  std::int32_t most = 0;
  for (std::size_t voter = 0; voter < ballots.size(); ++voter)
    most = std::max(most, votes[ballots[voter]] += weights[voter]);
  leaders.clear();
  for (const std::int32_t candidate : ballots) {
    if (std::exchange(votes[candidate], 0) == most) leaders.push_back(candidate);
  }
  std::ranges::sort(leaders);
}

}  // namespace

void LabelVote::add(const LabelMap& labels, double weight) {
  grid_ = labels.grid;
  weights_.push_back(weight);
  std::vector<Run>& runs = voters_.emplace_back();
  for (std::size_t end = 1; end <= labels.indices.size(); ++end) {
    if (end == labels.indices.size() || labels.indices[end] != labels.indices[end - 1])
      runs.push_back({labels.ids[labels.indices[end - 1]], end});
  }
  ids_.insert(ids_.end(), labels.ids.begin(), labels.ids.end());
  std::ranges::sort(ids_);
  ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
}

Tally LabelVote::tally() const {
  const std::vector<std::int32_t> weights = whole_weights(weights_);
  Tally found{grid_, std::vector<std::int32_t>(grid_.voxels())};
  std::map<std::vector<std::int32_t>, std::int32_t> known_ties;
  std::vector<std::size_t> next_run(voters_.size());
  std::vector<std::int32_t> ballots(voters_.size());
  std::vector<std::int32_t> votes(ids_.size());
  std::vector<std::int32_t> leaders;
  // One count serves all voxels up to the next end of a run.
  for (std::size_t start = 0; start < grid_.voxels();) {
    std::size_t stop = grid_.voxels();
    for (std::size_t voter = 0; voter < voters_.size(); ++voter) {
      const std::vector<Run>& runs = voters_[voter];
      std::size_t& next = next_run[voter];
      if (next == 0 || runs[next - 1].end == start)
        ballots[voter] = static_cast<std::int32_t>(std::ranges::lower_bound(ids_, runs[next++].id) - ids_.begin());
      stop = std::min(stop, runs[next - 1].end);
    }
    find_leaders(ballots, weights, votes, leaders);
    std::int32_t winner = leaders[0];
    if (leaders.size() > 1) {
      const auto [tie, is_new] = known_ties.try_emplace(leaders, found.ties.size());
      if (is_new) found.ties.push_back(leaders);
      winner = ~tie->second;
    }
    while (start < stop) found.winners[start++] = winner;
  }
  return found;
}

Image LabelVote::result() const {
  const std::vector<std::int32_t> winners = share_ties(tally());
  Image image = allocate_image({grid_, PixelType::int64});
  const Pixels elected = image.volume();
  for (std::size_t voxel = 0; voxel < winners.size(); ++voxel) elected.set(voxel, ids_[winners[voxel]]);
  return image;
}

}  // namespace voxflow
