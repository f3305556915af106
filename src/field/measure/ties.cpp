#include "field/measure/ties.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>
#include <tuple>

namespace voxflow {
namespace {

/// How near one candidate's own voxels are to a tied voxel.
struct Nearness {
  std::int64_t distance = std::int64_t{1} << 40;  ///< Along a path through the patch; this much if there is none.
  int touches = 0;                                ///< Among the 26 neighbours.
};

/// A candidate's claim to a tied voxel, measured against its strongest rival.
struct Claim {
  std::int64_t further_by;
  int fewer_touches;
  std::size_t voxel;
};

/// A list for each candidate of a tie.
using Claims = std::vector<std::vector<Claim>>;

/// Candidates that have won a voxel earlier in the grid come later, so that their numbers do not decide the turns.
void order_turns(Tally& tally) {
  std::vector<std::size_t> first_win;
  for (const std::vector<std::int32_t>& tie : tally.ties)
    first_win.resize(std::max<std::size_t>(first_win.size(), std::ranges::max(tie) + 1), tally.winners.size());
  for (std::size_t voxel = tally.winners.size(); voxel-- > 0;) {
    const std::int32_t winner = tally.winners[voxel];
    if (winner >= 0 && winner < std::ssize(first_win)) first_win[winner] = voxel;
  }
  for (std::vector<std::int32_t>& tie : tally.ties)
    std::ranges::stable_sort(tie, std::greater(), [&](std::int32_t candidate) { return first_win[candidate]; });
}

class TieSharer {
 public:
  explicit TieSharer(const Tally& tally) : tally_(tally), outcome_(tally.winners) {
    const Vec3 step = 100 / tally.grid.finest_spacing() * tally.grid.spacing;
    for (int place = 0; place < 27; ++place) {
      const Size3 by{place % 3 - 1, place / 3 % 3 - 1, place / 9 - 1};
      if (by != Size3{}) steps_.push_back({by, std::lround(norm({by[0] * step[0], by[1] * step[1], by[2] * step[2]}))});
    }
  }

  std::vector<std::int32_t> share() && {
    // Voxels left over after a patch is divided evenly are pooled over all patches of that tie, and then divided.
    std::vector<Claims> rests(tally_.ties.size());
    for (std::size_t voxel = 0; voxel < outcome_.size(); ++voxel) {
      if (outcome_[voxel] < 0 && outcome_[voxel] != unclaimed) share_patch(voxel, rests[~outcome_[voxel]]);
    }
    for (std::size_t tie = 0; tie < rests.size(); ++tie) take_turns(tally_.ties[tie], rests[tie], rests[tie][0].size());
    return std::move(outcome_);
  }

 private:
  struct Step {
    Size3 by;
    std::int64_t length;
  };

  static constexpr std::int32_t unclaimed = std::numeric_limits<std::int32_t>::min();

  template <typename Visit>
  void visit_neighbours(std::size_t voxel, const Visit& visit) const {
    const Size3& size = tally_.grid.size;
    const std::size_t row = voxel / size[0];
    const Size3 at{static_cast<int>(voxel % size[0]), static_cast<int>(row % size[1]), static_cast<int>(row / size[1])};
    for (const auto& [by, length] : steps_) {
      const int x = at[0] + by[0];
      const int y = at[1] + by[1];
      const int z = at[2] + by[2];
      if (x >= 0 && x < size[0] && y >= 0 && y < size[1] && z >= 0 && z < size[2])
        visit((static_cast<std::size_t>(z) * size[1] + y) * size[0] + x, length);
    }
  }

  /// The connected voxels with the tie of `seed`. Until they are shared, `outcome_` holds their index in the list.
  std::vector<std::size_t> patch_from(std::size_t seed) {
    std::vector<std::size_t> patch{seed};
    outcome_[seed] = 0;
    for (std::size_t next = 0; next < patch.size(); ++next) {
      visit_neighbours(patch[next], [&](std::size_t neighbour, std::int64_t) {
        if (outcome_[neighbour] != tally_.winners[seed]) return;
        outcome_[neighbour] = static_cast<std::int32_t>(patch.size());
        patch.push_back(neighbour);
      });
    }
    return patch;
  }

  /// By Dijkstra's method.
  std::vector<Nearness> nearness_of(std::int32_t candidate, const std::vector<std::size_t>& patch) const {
    std::vector<Nearness> found(patch.size());
    using Reached = std::pair<std::int64_t, std::size_t>;
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> front;
    const auto reach = [&](std::size_t place, std::int64_t distance) {
      if (distance < found[place].distance) front.emplace(found[place].distance = distance, place);
    };
    for (std::size_t place = 0; place < patch.size(); ++place) {
      visit_neighbours(patch[place], [&](std::size_t neighbour, std::int64_t length) {
        if (tally_.winners[neighbour] != candidate) return;
        ++found[place].touches;
        reach(place, length);
      });
    }
    while (!front.empty()) {
      const Reached nearest = front.top();
      front.pop();
      if (nearest.first > found[nearest.second].distance) continue;
      visit_neighbours(patch[nearest.second], [&](std::size_t neighbour, std::int64_t length) {
        if (tally_.winners[neighbour] == tally_.winners[patch[0]]) reach(outcome_[neighbour], nearest.first + length);
      });
    }
    return found;
  }

  Claims claims_to(const std::vector<std::size_t>& patch, const std::vector<std::int32_t>& candidates) const {
    std::vector<std::vector<Nearness>> nearness(candidates.size());
    for (std::size_t own = 0; own < candidates.size(); ++own) nearness[own] = nearness_of(candidates[own], patch);
    Claims claims(candidates.size());
    for (std::size_t own = 0; own < candidates.size(); ++own) {
      for (std::size_t place = 0; place < patch.size(); ++place) {
        Nearness rival;
        for (std::size_t other = 0; other < candidates.size(); ++other) {
          if (other == own) continue;
          rival.distance = std::min(rival.distance, nearness[other][place].distance);
          rival.touches = std::max(rival.touches, nearness[other][place].touches);
        }
        const Nearness& ours = nearness[own][place];
        claims[own].push_back({ours.distance - rival.distance, rival.touches - ours.touches, patch[place]});
      }
    }
    return claims;
  }

  /// Each candidate in turn takes the free voxel that it has the best claim to.
  void take_turns(const std::vector<std::int32_t>& candidates, Claims& claims, std::size_t turns) {
    for (std::size_t own = 0; own < claims.size(); ++own) {
      // Among equal claims, rivals start from opposite ends, so that their shares do not interleave.
      std::ranges::sort(claims[own], {}, [&](const Claim& claim) {
        return std::tuple(claim.further_by, claim.fewer_touches, own % 2 == 0 ? claim.voxel : ~claim.voxel);
      });
    }
    std::vector<std::size_t> next(candidates.size());
    for (std::size_t turn = 0; turn < turns; ++turn) {
      const std::size_t own = turn % candidates.size();
      while (outcome_[claims[own][next[own]].voxel] != unclaimed) ++next[own];
      outcome_[claims[own][next[own]].voxel] = candidates[own];
    }
  }

  void share_patch(std::size_t seed, Claims& rest) {
    const std::vector<std::int32_t>& candidates = tally_.ties[~tally_.winners[seed]];
    const std::vector<std::size_t> patch = patch_from(seed);
    Claims claims = claims_to(patch, candidates);
    for (const std::size_t voxel : patch) outcome_[voxel] = unclaimed;
    take_turns(candidates, claims, patch.size() - patch.size() % candidates.size());
    rest.resize(candidates.size());
    for (std::size_t own = 0; own < candidates.size(); ++own) {
      std::ranges::copy_if(claims[own], std::back_inserter(rest[own]),
                           [&](const Claim& claim) { return outcome_[claim.voxel] == unclaimed; });
    }
  }

  const Tally& tally_;
  std::vector<std::int32_t> outcome_;
  std::vector<Step> steps_;
};

}  // namespace

std::vector<std::int32_t> share_ties(Tally tally) {
  order_turns(tally);
  return TieSharer(tally).share();
}

}  // namespace voxflow
