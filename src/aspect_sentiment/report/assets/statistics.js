// The statistics of the report. Nothing here knows of the page.
const Z_95 = 1.96;
const logFactorials = [0];

function logChoose(n, k) {
  while (logFactorials.length <= n) logFactorials.push(logFactorials.at(-1) + Math.log(logFactorials.length));
  return logFactorials[n] - logFactorials[k] - logFactorials[n - k];
}

// Fisher's exact test of `hits` in `size` against the rest of `allHits` in `allSize`: twice the smaller tail.
function fisher(hits, size, allHits, allSize) {
  const step = hits * allSize >= allHits * size ? 1 : -1;
  let tail = 0;
  for (let k = hits; k >= Math.max(0, size - (allSize - allHits)) && k <= Math.min(size, allHits); k += step) {
    const term = Math.exp(logChoose(allHits, k) + logChoose(allSize - allHits, size - k) - logChoose(allSize, size));
    tail += term;
    if (term <= tail * 1e-9) break;
  }
  return Math.min(1, 2 * tail);
}

// Wilson's 95% interval of a share.
function wilson(hits, size) {
  const z2 = Z_95 ** 2, middle = (hits + z2 / 2) / (size + z2);
  const half = (Z_95 * Math.sqrt((hits * (size - hits)) / size + z2 / 4)) / (size + z2);
  return [middle - half, middle + half];
}

// Gauss-Jordan on a symmetric matrix. The small ridge gives columns that cannot be told apart a huge diagonal.
function inverse(matrix) {
  const size = matrix.length;
  const rows = matrix.map((row, i) => [...row.map((value, j) => value + (i === j) * 1e-7), ...row.map((_, j) => +(i === j))]);
  rows.forEach((row, i) => {
    const pivot = row[i];
    for (let j = 0; j < 2 * size; j++) row[j] /= pivot;
    for (const other of rows) {
      const factor = other === row ? 0 : other[i];
      for (let j = 0; factor && j < 2 * size; j++) other[j] -= factor * row[j];
    }
  });
  return rows.map((row) => row.slice(size));
}

// Least squares on 0/1 features, where `features[i]` lists those that are 1 for `outcomes[i]`. Gives each of the `count`
// features its effect and the half-width of a 95% interval (HC1 errors), or null if the data cannot tell it from others.
function regress(features, outcomes, count) {
  const sum = (weightOf) => {
    const products = Array.from({ length: count }, () => new Array(count).fill(0));
    features.forEach((own, i) => {
      const weight = weightOf(i);
      for (const a of own) for (const b of own) products[a][b] += weight;
    });
    return products;
  };
  const dot = (one, other) => one.reduce((total, value, i) => total + value * other[i], 0);
  const bread = inverse(sum(() => 1)), totals = new Array(count).fill(0);
  features.forEach((own, i) => own.forEach((a) => { totals[a] += outcomes[i]; }));
  const effects = bread.map((row) => dot(row, totals));
  const meat = sum((i) => (outcomes[i] - features[i].reduce((total, a) => total + effects[a], 0)) ** 2);
  const correction = outcomes.length / Math.max(outcomes.length - count, 1);
  return bread.map((row, a) => {
    const variance = correction * dot(row, meat.map((column) => dot(column, row)));
    return row[a] > 1e3 ? null : { effect: effects[a], margin: Z_95 * Math.sqrt(Math.max(variance, 0)) };
  });
}
