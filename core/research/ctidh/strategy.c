#include "research/ctidh/strategy.h"

#include "research/ctidh/back_end.h"

/* Finds the cheapest cut of every span by dynamic programming, from public costs. A cut multiplies
 * each side's points by the other side's primes, and maps the later side's through the other's
 * isogenies. */
void curvet_ctidh_plan_round(round_strategy *r, const size_t steps_left[CTIDH_MAX_BATCHES],
                             const ctidh_instance *ctidh) {
  /* Of one addition in a chain, by the number of points, in the unit of an image's cost. With
   * vectors the second point is free. */
  const size_t weights[3] = {0, 12, uses_vectors(&ctidh->field) ? 12 : 24};
  uint32_t chains[CTIDH_MAX_BATCHES + 1] = {0}, images[CTIDH_MAX_BATCHES + 1] = {0};
  uint32_t costs[CTIDH_MAX_BATCHES][CTIDH_MAX_BATCHES + 1] = {{0}};
  size_t count = 0;
  for (size_t b = 0; b < ctidh->batch_count; b++) {
    if (steps_left[b] == 0) continue;
    chains[count + 1] = chains[count] + ctidh->batches[b].most.chain.length + 2;
    images[count + 1] = images[count] + ctidh->batches[b].image_cost;
    count++;
  }
  for (size_t end = 2; end <= count; end++) {
    for (size_t first = end - 1; first-- > 0;) {
      costs[first][end] = UINT32_MAX;
      for (size_t middle = first + 1; middle < end; middle++) {
        span sides[2] = {{(uint8_t)first, (uint8_t)middle}, {(uint8_t)middle, (uint8_t)end}};
        for (size_t i = 0; i < 2; i++) {
          span now = sides[i], later = sides[1 - i];
          size_t cost = costs[first][middle] + costs[middle][end] +
                        weights[points_for(now)] * (chains[later.end] - chains[later.first]) +
                        weights[points_for(later)] * (chains[now.end] - chains[now.first]) +
                        points_for(later) * (images[now.end] - images[now.first]);
          if (cost >= costs[first][end]) continue;
          costs[first][end] = (uint32_t)cost;
          r->cuts[first][end] = (cut){now, later};
        }
      }
    }
  }
}
