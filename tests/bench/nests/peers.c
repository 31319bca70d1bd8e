// `peers NAME ARG...` runs the C form of a kernel of this folder, on the arguments that PerCUDA makes of the
// same words. It prints a line with the seconds of the call, and then the bytes of the last array.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#ifdef _OPENMP
#define HAS_THREADS 1
#else
#define HAS_THREADS 0
#endif

// Inlining would lose `restrict`.
#define PEER static __attribute__((noinline)) void

static inline int min(int p, int q) { return p < q ? p : q; }
static inline int max(int p, int q) { return p > q ? p : q; }

#include "applications.h"
#include "polybench.h"

typedef struct {
  double number;
  void* elements;
  size_t bytes;
  int extents[4];
} Argument;

// SplitMix64, as PerCUDA::random has it.
static double next_fraction(uint64_t* state) {
  uint64_t bits = *state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return (double)(int64_t)((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

// A word is like `n=9` or `A:d=random:7x9`. Arrays of integers are always zeros.
static Argument argument_for(const char* word, uint64_t seed) {
  Argument made = {0};
  char type, filling[8];
  int* extents = made.extents;
  const int fields = sscanf(word, "%*[^:=]:%c=%7[a-z]:%dx%dx%dx%d", &type, filling, extents, extents + 1,
                            extents + 2, extents + 3);
  if (fields < 3) return (Argument){.number = atof(strchr(word, '=') + 1)};

  size_t count = 1;
  for (int axis = 0; axis < fields - 2; axis++) count *= extents[axis];
  made.bytes = count * (type == 'i' ? sizeof(int) : sizeof(double));
  if (posix_memalign(&made.elements, 4096, made.bytes) != 0) abort();
  madvise(made.elements, made.bytes, MADV_HUGEPAGE);  // PerCUDA's arrays ask for these too.

  double* elements = made.elements;
  if (strcmp(filling, "random") == 0) {
    for (size_t at = 0; at < count; at++) elements[at] = next_fraction(&seed);
  } else if (strcmp(filling, "iota") == 0) {
    for (size_t at = 0; at < count; at++) elements[at] = at;
  } else {
    memset(elements, 0, made.bytes);
  }
  return made;
}

#define N(at) given[at].number
#define A(at) given[at].elements
#define EXTENT(at, axis) given[at].extents[axis]
#define OFFER(label, call) \
  if (strcmp(name, label) == 0) return call, 1

// False if there is no such kernel.
static int run(const char* name, const Argument* given) {
  OFFER("3mm", three_mm(N(0), N(1), N(2), N(3), N(4), A(5), A(6), A(7), A(8), A(9), A(10), A(11)));
  OFFER("adi", adi(N(0), N(1), A(2), A(3), A(4), A(5)));
  OFFER("attention", attention(EXTENT(0, 0), EXTENT(1, 0), EXTENT(0, 1), A(0), A(1), A(2), A(3), A(4)));
  OFFER("banded", banded(N(0), N(1), A(2), A(3)));
  OFFER("bicg", bicg(N(0), N(1), A(2), A(3), A(4), A(5), A(6)));
  OFFER("convolution", convolution(N(0), N(1), N(2), N(3), N(4), A(5), A(6), A(7), A(8)));
  OFFER("covariance", covariance(N(0), N(1), A(2), A(3), A(4)));
  OFFER("fdtd_2d", fdtd_2d(N(0), N(1), N(2), A(3), A(4), A(5), A(6)));
  OFFER("fft", fft(N(0), A(1), A(2), A(3), A(4)));
  OFFER("gauss", gauss(N(0), A(1), A(2), A(3)));
  OFFER("gesummv", gesummv(N(0), N(1), N(2), A(3), A(4), A(5), A(6), A(7)));
  OFFER("knapsack", knapsack(EXTENT(3, 0), N(0), N(1), A(2), A(3), A(4)));
  OFFER("ludcmp", ludcmp(N(0), A(1), A(2), A(3), A(4)));
  OFFER("matrix_chain", matrix_chain(N(0), A(1), A(2), A(3)));
  OFFER("nussinov", nussinov(N(0), A(1), A(2), A(3)));
  OFFER("smith_waterman", smith_waterman(EXTENT(1, 0), EXTENT(2, 0), A(0), A(1), A(2), A(3)));
  OFFER("summed_area", summed_area(EXTENT(0, 0), EXTENT(0, 1), A(0), A(1)));
  OFFER("syr2k", syr2k(N(0), N(1), N(2), N(3), A(4), A(5), A(6)));
  OFFER("trmm", trmm(N(0), N(1), N(2), A(3), A(4)));
  OFFER("viterbi", viterbi(EXTENT(1, 0), EXTENT(1, 1), A(0), A(1), A(2), A(3), A(4)));
  return 0;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char** words) {
  if (count < 3) return 2;
  Argument given[count - 2];
  for (int at = 0; at < count - 2; at++) given[at] = argument_for(words[at + 2], at + 1);

    // Starting the threads is not timed.
#pragma omp parallel
  now();

  const double start = now();
  if (!run(words[1], given)) return 2;
  printf("%g\n", now() - start);
  const Argument result = given[count - 3];
  return fwrite(result.elements, 1, result.bytes, stdout) != result.bytes;
}
