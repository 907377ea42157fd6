// The statistics that a filtered view needs. Tests hold them to those of statistics.py.
const Z_95 = 1.96;
const logFactorials = [0];

function logChoose(n, k) {
  while (logFactorials.length <= n) logFactorials.push(logFactorials.at(-1) + Math.log(logFactorials.length));
  return logFactorials[n] - logFactorials[k] - logFactorials[n - k];
}

// Fisher's exact test of `hits` in `size` against the rest of `allHits` in `allSize`: twice the smaller tail.
// The sum stops once it passes `level`.
export function fisher(hits, size, allHits, allSize, level = 1) {
  const step = hits * allSize >= allHits * size ? 1 : -1;
  const [least, most] = [Math.max(0, size - (allSize - allHits)), Math.min(size, allHits)];
  let chance = 0;
  for (let k = hits; k >= least && k <= most && chance < level; k += step) {
    const term = Math.exp(logChoose(allHits, k) + logChoose(allSize - allHits, size - k) - logChoose(allSize, size));
    chance += 2 * term;
    if (term <= chance * 1e-10) break;
  }
  return Math.min(1, chance);
}

// The chi-squared of the same table.
export function strength(hits, size, allHits, allSize) {
  const gap = hits * allSize - allHits * size;
  return (allSize * gap * gap) / Math.max(size * (allSize - size) * allHits * (allSize - allHits), 1);
}

// Wilson's 95% interval of a share.
export function wilson(hits, size) {
  const middle = (hits + Z_95 ** 2 / 2) / (size + Z_95 ** 2);
  const half = (Z_95 * Math.sqrt((hits * (size - hits)) / size + Z_95 ** 2 / 4)) / (size + Z_95 ** 2);
  return [middle - half, middle + half];
}
