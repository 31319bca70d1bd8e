// The kernels of this folder that are not PolyBench's, with the same operations in the same order.

enum { tile = 128 };

PEER convolution(int batch, int filters, int channels, int h, int w,
                 double in[restrict batch][channels][h + 2][w + 2],
                 double weight[restrict filters][channels][3][3], double bias[restrict filters],
                 double out[restrict batch][filters][h][w]) {
#pragma omp parallel for collapse(2)
  for (int n = 0; n < batch; n++) {
    for (int f = 0; f < filters; f++) {
      for (int row = 0; row < h; row++) {
        for (int col = 0; col < w; col++) {
          double sum = bias[f];
          for (int c = 0; c < channels; c++) {
            for (int dy = 0; dy < 3; dy++) {
              for (int dx = 0; dx < 3; dx++) sum += in[n][c][row + dy][col + dx] * weight[f][c][dy][dx];
            }
          }
          out[n][f][row][col] = sum > 0 ? sum : 0;
        }
      }
    }
  }
}

PEER viterbi(int steps, int states, double move[restrict states][states], double emit[restrict steps][states],
             double score[restrict steps][states], int from[restrict steps][states],
             int path[restrict steps]) {
  for (int s = 0; s < states; s++) score[0][s] = emit[0][s];
  for (int t = 1; t < steps; t++) {
#pragma omp parallel for
    for (int s = 0; s < states; s++) {
      double best = -1e300;
      int where = 0;
      for (int p = 0; p < states; p++) {
        const double try = score[t - 1][p] + move[p][s];
        if (try > best) best = try, where = p;
      }
      score[t][s] = best + emit[t][s];
      from[t][s] = where;
    }
  }
  int state = 0;
  for (int s = 1; s < states; s++) {
    if (score[steps - 1][s] > score[steps - 1][state]) state = s;
  }
  for (int t = steps - 1; t >= 0; t--) {
    path[t] = state;
    state = from[t][state];
  }
}

PEER banded(int n, int w, double band[restrict n][2 * w + 1], double x[restrict n]) {
  for (int i = 0; i < n; i++) band[i][w] += 2 * w + 1;
  for (int k = 0; k < n - 1; k++) {
    const int end = min(k + w, n - 1);
#pragma omp parallel for
    for (int i = k + 1; i <= end; i++) {
      const double factor = band[i][k - i + w] /= band[k][w];
      for (int j = k + 1; j <= end; j++) band[i][j - i + w] -= factor * band[k][j - k + w];
    }
  }
  for (int i = 1; i < n; i++) {
    for (int j = max(0, i - w); j < i; j++) x[i] -= band[i][j - i + w] * x[j];
  }
  for (int i = n - 1; i >= 0; i--) {
    double sum = x[i];
    for (int j = i + 1; j <= min(i + w, n - 1); j++) sum -= band[i][j - i + w] * x[j];
    x[i] = sum / band[i][w];
  }
}

PEER fft(int n, double cosines[restrict], double sines[restrict], double im[restrict n],
         double re[restrict n]) {
  for (int half = 1; half < n; half *= 2) {
    const int stride = n / (2 * half);
#pragma omp parallel for collapse(2)
    for (int start = 0; start < n; start += 2 * half) {
      for (int k = 0; k < half; k++) {
        const int p = start + k, q = p + half;
        const double wr = cosines[k * stride], wi = sines[k * stride];
        const double tr = wr * re[q] - wi * im[q], ti = wr * im[q] + wi * re[q];
        re[q] = re[p] - tr;
        im[q] = im[p] - ti;
        re[p] += tr;
        im[p] += ti;
      }
    }
  }
}

// The threads take the tiles of an antidiagonal. Without threads the table is one tile.
PEER smith_waterman(int m, int n, double noise[restrict], int s[restrict m], int t[restrict n],
                    int H[restrict m + 1][n + 1]) {
  for (int i = 0; i < m; i++) s[i] = 4 * noise[i];
  for (int j = 0; j < n; j++) t[j] = 4 * noise[m + j];
  const int side = HAS_THREADS ? tile : max(m, n);
  for (int wave = 0; wave < m + n; wave += side) {
#pragma omp parallel for schedule(static, 1)
    for (int top = 0; top < min(wave + 1, m); top += side) {
      for (int i = top + 1; i <= min(top + side, m); i++) {
        for (int j = wave - top + 1; j <= min(wave - top + side, n); j++) {
          const int diagonal = H[i - 1][j - 1] + (s[i - 1] == t[j - 1] ? 3 : -3);
          H[i][j] = max(max(max(0, diagonal), H[i - 1][j] - 2), H[i][j - 1] - 2);
        }
      }
    }
  }
}

PEER gauss(int n, double a[restrict], double b[restrict n], double x[restrict n]) {
  for (int i = 0; i < n; i++) a[i * n + i] += n;
  for (int k = 0; k < n - 1; k++) {
#pragma omp parallel for
    for (int i = k + 1; i < n; i++) {
      const double factor = a[i * n + k] / a[k * n + k];
      for (int j = k + 1; j < n; j++) a[i * n + j] -= factor * a[k * n + j];
      b[i] -= factor * b[k];
    }
  }
  for (int i = n - 1; i >= 0; i--) {
    double sum = b[i];
    for (int j = i + 1; j < n; j++) sum -= a[i * n + j] * x[j];
    x[i] = sum / a[i * n + i];
  }
}

// In tiles as smith_waterman is.
PEER summed_area(int m, int n, double picture[restrict m][n], double table[restrict m][n]) {
  const int side = HAS_THREADS ? tile : max(m, n);
  for (int wave = 0; wave < m + n; wave += side) {
#pragma omp parallel for schedule(static, 1)
    for (int top = 0; top < min(wave + 1, m); top += side) {
      for (int i = top; i < min(top + side, m); i++) {
        for (int j = wave - top; j < min(wave - top + side, n); j++) {
          double sum = picture[i][j];
          if (i > 0) sum += table[i - 1][j];
          if (j > 0) sum += table[i][j - 1];
          if (i > 0 && j > 0) sum -= table[i - 1][j - 1];
          table[i][j] = sum;
        }
      }
    }
  }
}

PEER knapsack(int items, int capacity, int heaviest, double noise[restrict items],
              double value[restrict items], double best[restrict items + 1][capacity + 1]) {
  for (int i = 1; i <= items; i++) {
    const int weight = 1 + (int)(heaviest * noise[i - 1]);
#pragma omp parallel for
    for (int room = 0; room <= capacity; room++) {
      best[i][room] = best[i - 1][room];
      if (room < weight) continue;
      const double with = best[i - 1][room - weight] + value[i - 1];
      if (with > best[i][room]) best[i][room] = with;
    }
  }
}

PEER attention(int m, int n, int d, double Q[restrict m][d], double K[restrict n][d], double V[restrict n][d],
               double P[restrict m][n], double out[restrict m][d]) {
  const double scale = 1 / sqrt(d);
#pragma omp parallel for
  for (int i = 0; i < m; i++) {
    double top = -1e300, total = 0;
    for (int j = 0; j < n; j++) {
      double dot = 0;
      for (int c = 0; c < d; c++) dot += Q[i][c] * K[j][c];
      P[i][j] = dot * scale;
      if (P[i][j] > top) top = P[i][j];
    }
    for (int j = 0; j < n; j++) total += P[i][j] = exp(P[i][j] - top);
    for (int j = 0; j < n; j++) P[i][j] /= total;
    for (int c = 0; c < d; c++) {
      double sum = 0;
      for (int j = 0; j < n; j++) sum += P[i][j] * V[j][c];
      out[i][c] = sum;
    }
  }
}

PEER matrix_chain(int n, double noise[restrict n + 1], int side[restrict n + 1],
                  int64_t cost[restrict n][n]) {
  for (int i = 0; i <= n; i++) side[i] = 10 + (int)(90 * noise[i]);
  for (int length = 2; length <= n; length++) {
#pragma omp parallel for
    for (int i = 0; i <= n - length; i++) {
      const int j = i + length - 1;
      int64_t least = INT64_C(1) << 60;
      for (int k = i; k < j; k++) {
        const int64_t try = cost[i][k] + cost[k + 1][j] + (int64_t)side[i] * side[k + 1] * side[j + 1];
        if (try < least) least = try;
      }
      cost[i][j] = least;
    }
  }
}
