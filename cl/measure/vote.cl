// The candidate with the greatest weight at each voxel; -1 if several have it. The voxels lie densely, in one slice.
#include "sites.cl"

// `ballots` holds all voxels of one voter after those of the other.
KERNEL vote(Layout layout, int voters, const global int* restrict weights, const global int* restrict ballots,
            global int* restrict winners) {
  const int voxels = layout.size[0] * layout.size[1];
  FOR_EACH_SITE(site, layout) {
    for (int x = site.at[0]; x < min(site.at[0] + LANES, layout.size[0]); ++x) {
      const int voxel = site.at[1] * layout.size[0] + x;
      int winner = -1;
      int most = 0;
      bool is_tied = false;
      for (int voter = 0; voter < voters; ++voter) {
        const int candidate = ballots[voter * voxels + voxel];
        if (candidate == winner) continue;
        // A candidate's first voter counts all its votes, and later ones fewer.
        int votes = 0;
        for (int other = voter; other < voters; ++other)
          votes += ballots[other * voxels + voxel] == candidate ? weights[other] : 0;
        if (voter == 0 || votes > most) {
          winner = candidate;
          most = votes;
          is_tied = false;
        } else if (votes == most) {
          is_tied = true;
        }
      }
      winners[voxel] = is_tied ? -1 : winner;
    }
  }
}
