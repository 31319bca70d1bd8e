// The benchmark's kernels as plain C loops under OpenMP, with Perl's arithmetic: doubles, stored as floats.
//
//   naive time  KERNEL SIDE    the median time in seconds, on random inputs
//   naive print KERNEL SIDE    the array that it writes, flattened, for inputs of 0, 1, 2, ...
//
// Arrays are SIDE x SIDE, and saxpy's have that many elements. Memory and timing are those of `percudac
// bench`: huge pages, a warm-up, then repeats for a second, each on a fresh copy of the array that it writes.

#define _GNU_SOURCE
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { limit = 4096, fewest_repeats = 3, most_repeats = 101, huge_page = 2 << 20 };

typedef void Kernel(long n, const float* restrict a, const float* restrict b, float* restrict out);

// Rows differ so much in cost that the default schedule would leave most cores idle.
static void mandelbrot(long n, const float* restrict a, const float* restrict b, float* restrict out) {
#pragma omp parallel for schedule(dynamic)
  for (long x = 0; x < n; ++x) {
    for (long y = 0; y < n; ++y) {
      const double cr = -2 + 3.0 * y / n;
      const double ci = -1.5 + 3.0 * x / n;
      double zr = 0;
      double zi = 0;
      int i = 0;
      while (i < limit && zr * zr + zi * zi <= 4) {
        const double next = zr * zr - zi * zi + cr;
        zi = 2 * zr * zi + ci;
        zr = next;
        ++i;
      }
      out[x * n + y] = i;
    }
  }
}

static void matmul(long n, const float* restrict left, const float* restrict right, float* restrict out) {
#pragma omp parallel for
  for (long x = 0; x < n; ++x) {
    for (long y = 0; y < n; ++y) {
      double sum = 0;
      for (long k = 0; k < n; ++k) sum += (double)right[k * n + y] * left[x * n + k];
      out[x * n + y] = sum;
    }
  }
}

static void saxpy(long n, const float* restrict u, const float* restrict b, float* restrict v) {
#pragma omp parallel for
  for (long x = 0; x < n * n; ++x) v[x] = 0.1 * u[x] + v[x];
}

static void stencil(long n, const float* restrict in, const float* restrict b, float* restrict out) {
#pragma omp parallel for
  for (long x = 1; x < n - 1; ++x) {
    for (long y = 1; y < n - 1; ++y) {
      const long at = x * n + y;
      out[at] = ((double)in[at - n] + in[at + n] + in[at - 1] + in[at + 1]) / 4;
    }
  }
}

static void transpose(long n, const float* restrict in, const float* restrict b, float* restrict out) {
#pragma omp parallel for
  for (long x = 0; x < n; ++x) {
    for (long y = 0; y < n; ++y) out[x * n + y] = in[y * n + x];
  }
}

static Kernel* kernel_named(const char* name) {
  if (!strcmp(name, "mandelbrot")) return mandelbrot;
  if (!strcmp(name, "matmul")) return matmul;
  if (!strcmp(name, "saxpy")) return saxpy;
  if (!strcmp(name, "stencil")) return stencil;
  if (!strcmp(name, "transpose")) return transpose;
  return NULL;
}

static float* copy_of(const float* values, long count) {
  const size_t bytes = (count * sizeof(float) / huge_page + 1) * huge_page;
  float* const copy = aligned_alloc(huge_page, bytes);
  if (!copy) {
    perror("naive");
    exit(1);
  }
  madvise(copy, bytes, MADV_HUGEPAGE);
  return values ? memcpy(copy, values, count * sizeof(float)) : memset(copy, 0, bytes);
}

static float* input(long count, bool random) {
  float* const values = copy_of(NULL, count);
  for (long index = 0; index < count; ++index) values[index] = random ? drand48() : index;
  return values;
}

static int compare(const void* left, const void* right) {
  const double difference = *(const double*)left - *(const double*)right;
  return (difference > 0) - (difference < 0);
}

static double time_once(Kernel* kernel, long n, const float* a, const float* b, const float* initial) {
  float* const out = copy_of(initial, n * n);
  const double start = omp_get_wtime();
  kernel(n, a, b, out);
  const double seconds = omp_get_wtime() - start;
  free(out);
  return seconds;
}

static double median_time(Kernel* kernel, long n, const float* a, const float* b, const float* initial) {
  time_once(kernel, n, a, b, initial);
  double seconds[most_repeats];
  int count = 0;
  const double start = omp_get_wtime();
  while (count < fewest_repeats || (count < most_repeats && omp_get_wtime() - start < 1))
    seconds[count++] = time_once(kernel, n, a, b, initial);
  qsort(seconds, count, sizeof(double), compare);
  return seconds[count / 2];
}

int main(int argc, char** argv) {
  Kernel* const kernel = argc == 4 ? kernel_named(argv[2]) : NULL;
  const long n = kernel ? atol(argv[3]) : 0;
  if (n < 1) {
    fputs("usage: naive time|print KERNEL SIDE\n", stderr);
    return 2;
  }
  const bool timing = !strcmp(argv[1], "time");
  const float* const a = input(n * n, timing);
  const float* const b = kernel == matmul ? input(n * n, timing) : NULL;
  float* const out = kernel == saxpy ? input(n * n, timing) : copy_of(NULL, n * n);
  if (timing) return printf("%g\n", median_time(kernel, n, a, b, out)) < 0;

  kernel(n, a, b, out);
  for (long index = 0; index < n * n; ++index) printf("%.9g\n", out[index]);
  return 0;
}
