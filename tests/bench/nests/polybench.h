// The PolyBench kernels of this folder, with the same operations in the same order.

PEER product(int ni, int nj, int nk, double A[restrict ni][nk], double B[restrict nk][nj],
             double C[restrict ni][nj]) {
#pragma omp parallel for
  for (int i = 0; i < ni; i++) {
    for (int j = 0; j < nj; j++) {
      C[i][j] = 0;
      for (int k = 0; k < nk; k++) C[i][j] += A[i][k] * B[k][j];
    }
  }
}

PEER three_mm(int ni, int nj, int nk, int nl, int nm, double A[ni][nk], double B[nk][nj], double C[nj][nm],
              double D[nm][nl], double E[ni][nj], double F[nj][nl], double G[ni][nl]) {
  product(ni, nj, nk, A, B, E);
  product(nj, nl, nm, C, D, F);
  product(ni, nl, nj, E, F, G);
}

// A reduction clause would change the bits of s, so the threads take a second pass, each with its own
// columns.
PEER bicg(int n, int m, double A[restrict n][m], double p[restrict m], double r[restrict n],
          double q[restrict n], double s[restrict m]) {
  for (int j = 0; j < m; j++) s[j] = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    q[i] = 0;
    for (int j = 0; j < m; j++) {
      if (!HAS_THREADS) s[j] += r[i] * A[i][j];
      q[i] += A[i][j] * p[j];
    }
  }
  if (!HAS_THREADS) return;
#pragma omp parallel for
  for (int left = 0; left < m; left += 512) {
    for (int i = 0; i < n; i++) {
      for (int j = left; j < min(left + 512, m); j++) s[j] += r[i] * A[i][j];
    }
  }
}

PEER gesummv(int n, double alpha, double beta, double A[restrict n][n], double B[restrict n][n],
             double x[restrict n], double tmp[restrict n], double y[restrict n]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    tmp[i] = y[i] = 0;
    for (int j = 0; j < n; j++) {
      tmp[i] += A[i][j] * x[j];
      y[i] += B[i][j] * x[j];
    }
    y[i] = alpha * tmp[i] + beta * y[i];
  }
}

PEER syr2k(int n, int m, double alpha, double beta, double A[restrict n][m], double B[restrict n][m],
           double C[restrict n][n]) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) C[i][j] *= beta;
    for (int k = 0; k < m; k++) {
      for (int j = 0; j <= i; j++) C[i][j] += A[j][k] * alpha * B[i][k] + B[j][k] * alpha * A[i][k];
    }
  }
}

PEER trmm(int m, int n, double alpha, double A[restrict m][m], double B[restrict m][n]) {
  for (int i = 0; i < m; i++) {
#pragma omp parallel for
    for (int j = 0; j < n; j++) {
      double sum = B[i][j];
      for (int k = i + 1; k < m; k++) sum += A[k][i] * B[k][j];
      B[i][j] = alpha * sum;
    }
  }
}

PEER ludcmp(int n, double A[restrict n][n], double b[restrict n], double y[restrict n],
            double x[restrict n]) {
  for (int i = 0; i < n; i++) A[i][i] += n;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double w = A[i][j];
      for (int k = 0; k < j; k++) w -= A[i][k] * A[k][j];
      A[i][j] = w / A[j][j];
    }
#pragma omp parallel for
    for (int j = i; j < n; j++) {
      double w = A[i][j];
      for (int k = 0; k < i; k++) w -= A[i][k] * A[k][j];
      A[i][j] = w;
    }
  }
  for (int i = 0; i < n; i++) {
    double w = b[i];
    for (int j = 0; j < i; j++) w -= A[i][j] * y[j];
    y[i] = w;
  }
  for (int i = n - 1; i >= 0; i--) {
    double w = y[i];
    for (int j = i + 1; j < n; j++) w -= A[i][j] * x[j];
    x[i] = w / A[i][i];
  }
}

PEER covariance(int n, int m, double data[restrict n][m], double mean[restrict m],
                double cov[restrict m][m]) {
#pragma omp parallel for
  for (int j = 0; j < m; j++) {
    mean[j] = 0;
    for (int i = 0; i < n; i++) mean[j] += data[i][j];
    mean[j] /= n;
  }
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++) data[i][j] -= mean[j];
  }
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < m; i++) {
    for (int j = i; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += data[k][i] * data[k][j];
      cov[j][i] = cov[i][j] = sum / (n - 1);
    }
  }
}

static inline void fold(int n, const int seq[restrict n], int table[restrict n][n], int i, int j) {
  int most = max(table[i][j], max(table[i][j - 1], table[i + 1][j]));
  most = max(most, table[i + 1][j - 1] + (i < j - 1 && seq[i] + seq[j] == 3));
  for (int k = i + 1; k < j; k++) most = max(most, table[i][k] + table[k + 1][j]);
  table[i][j] = most;
}

// The threads go by diagonals, whose cells are independent.
PEER nussinov(int n, double noise[restrict n], int seq[restrict n], int table[restrict n][n]) {
  for (int i = 0; i < n; i++) seq[i] = 4 * noise[i];
  if (HAS_THREADS) {
    for (int gap = 1; gap < n; gap++) {
#pragma omp parallel for
      for (int i = 0; i < n - gap; i++) fold(n, seq, table, i, i + gap);
    }
    return;
  }
  for (int i = n - 1; i >= 0; i--) {
    for (int j = i + 1; j < n; j++) fold(n, seq, table, i, j);
  }
}

PEER adi(int steps, int n, double v[restrict n][n], double p[restrict n][n], double q[restrict n][n],
         double u[restrict n][n]) {
  const double dx = 1.0 / n, dy = 1.0 / n, dt = 1.0 / steps;
  const double mul1 = 2 * dt / (dx * dx), mul2 = dt / (dy * dy);
  const double a = -mul1 / 2, b = 1 + mul1, c = a, d = -mul2 / 2, e = 1 + mul2, f = d;
  for (int t = 1; t <= steps; t++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++) {
      q[i][0] = v[0][i] = 1;
      p[i][0] = 0;
      for (int j = 1; j < n - 1; j++) {
        p[i][j] = -c / (a * p[i][j - 1] + b);
        q[i][j] = (-d * u[j][i - 1] + (1 + 2 * d) * u[j][i] - f * u[j][i + 1] - a * q[i][j - 1]) /
                  (a * p[i][j - 1] + b);
      }
      v[n - 1][i] = 1;
      for (int j = n - 2; j >= 1; j--) v[j][i] = p[i][j] * v[j + 1][i] + q[i][j];
    }
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++) {
      q[i][0] = u[i][0] = 1;
      p[i][0] = 0;
      for (int j = 1; j < n - 1; j++) {
        p[i][j] = -f / (d * p[i][j - 1] + e);
        q[i][j] = (-a * v[i - 1][j] + (1 + 2 * a) * v[i][j] - c * v[i + 1][j] - d * q[i][j - 1]) /
                  (d * p[i][j - 1] + e);
      }
      u[i][n - 1] = 1;
      for (int j = n - 2; j >= 1; j--) u[i][j] = p[i][j] * u[i][j + 1] + q[i][j];
    }
  }
}

PEER fdtd_2d(int steps, int nx, int ny, double source[restrict steps], double ex[restrict nx][ny],
             double ey[restrict nx][ny], double hz[restrict nx][ny]) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < ny; j++) ey[0][j] = source[t];
#pragma omp parallel for
    for (int i = 1; i < nx; i++) {
      for (int j = 0; j < ny; j++) ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
    }
#pragma omp parallel for
    for (int i = 0; i < nx; i++) {
      for (int j = 1; j < ny; j++) ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
    }
#pragma omp parallel for
    for (int i = 0; i < nx - 1; i++) {
      for (int j = 0; j < ny - 1; j++) hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
    }
  }
}
