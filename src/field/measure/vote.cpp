#include "field/measure/vote.h"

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

/// The candidates with the most weight. `votes` has a zero for each candidate, before and after.
void find_leaders(const std::vector<std::int32_t>& ballots, const std::vector<std::int32_t>& weights,
                  std::vector<std::int32_t>& votes, std::vector<std::int32_t>& leaders) {
  std::int32_t most = 0;
  for (std::size_t voter = 0; voter < ballots.size(); ++voter)
    most = std::max(most, votes[ballots[voter]] += weights[voter]);
  leaders.clear();
  for (const std::int32_t candidate : ballots) {
    if (std::exchange(votes[candidate], 0) == most) leaders.push_back(candidate);
  }
}

}  // namespace

void merge_ids(const std::vector<std::int64_t>& further, std::vector<std::int64_t>& ids) {
  ids.insert(ids.end(), further.begin(), further.end());
  std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

Election::Election(const Grid& grid, std::vector<std::int64_t> ids)
    : ids_(std::move(ids)), tally_{grid, std::vector<std::int32_t>(grid.voxels())} {}

std::int32_t Election::candidate(std::int64_t id) const {
  return static_cast<std::int32_t>(std::ranges::lower_bound(ids_, id) - ids_.begin());
}

void Election::declare(std::vector<std::int32_t>& leaders, std::size_t first, std::size_t end) {
  std::int32_t winner = leaders[0];
  if (leaders.size() > 1) {
    std::ranges::sort(leaders);
    const auto [tie, is_new] = known_ties_.try_emplace(leaders, tally_.ties.size());
    if (is_new) tally_.ties.push_back(leaders);
    winner = ~tie->second;
  }
  while (first < end) tally_.winners[first++] = winner;
}

Image Election::result() {
  Image image = allocate_image({tally_.grid, PixelType::int64});
  const std::vector<std::int32_t> winners = share_ties(std::move(tally_));
  const Pixels elected = image.volume();
  for (std::size_t voxel = 0; voxel < winners.size(); ++voxel) elected.set(voxel, ids_[winners[voxel]]);
  return image;
}

void LabelVote::add(const LabelMap& labels, double weight) {
  grid_ = labels.grid;
  weights_.push_back(weight);
  std::vector<Run>& runs = voters_.emplace_back();
  for (std::size_t end = 1; end <= labels.indices.size(); ++end) {
    if (end == labels.indices.size() || labels.indices[end] != labels.indices[end - 1])
      runs.push_back({labels.ids[labels.indices[end - 1]], end});
  }
  merge_ids(labels.ids, ids_);
}

Image LabelVote::result() const {
  const std::vector<std::int32_t> weights = whole_weights(weights_);
  Election election(grid_, ids_);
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
      if (next == 0 || runs[next - 1].end == start) ballots[voter] = election.candidate(runs[next++].id);
      stop = std::min(stop, runs[next - 1].end);
    }
    find_leaders(ballots, weights, votes, leaders);
    election.declare(leaders, std::exchange(start, stop), stop);
  }
  return election.result();
}

}  // namespace voxflow
