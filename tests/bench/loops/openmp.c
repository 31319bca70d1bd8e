// The workloads as plain C loops under OpenMP, with Perl's arithmetic. loops.pl describes the arguments and
// the output. The prefix sum and qsort are serial, as they would be in such a program.

#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { most_repeats = 31, most_arrays = 3, huge_page = 2 << 20 };

typedef struct {
  bool is_random;
  long side;
  long steps;
  void* arrays[most_arrays];
  int array_count;
  double seconds;
} Job;

static double element(const Job* job, uint64_t at) {
  if (!job->is_random) return at;
  uint64_t bits = (at + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  return ((bits ^ bits >> 27) * 0x94D049BB133111EB >> 11) * 0x1p-53;
}

// In huge pages, as percudac's arrays are.
static void* filled(Job* job, long size, int bytes) {
  const long room = (size * bytes / huge_page + 1) * huge_page;
  void* array = job->arrays[job->array_count++] = aligned_alloc(huge_page, room);
  madvise(array, room, MADV_HUGEPAGE);
#pragma omp parallel for
  for (long at = 0; at < size; ++at) {
    if (bytes == 1) ((uint8_t*)array)[at] = element(job, at) * (job->is_random ? 256 : 1);
    if (bytes == 4) ((float*)array)[at] = element(job, at);
    if (bytes == 8) ((double*)array)[at] = element(job, at);
  }
  return array;
}

static void start_clock(Job* job) { job->seconds = -omp_get_wtime(); }
static void stop_clock(Job* job) { job->seconds += omp_get_wtime(); }

static double checksum(const Job* job, const double* values, long size) {
  double sum = 0;
  for (long at = 0; at < (job->is_random ? 1 : size); ++at) sum += (at % 7 + 1) * values[at];
  return sum;
}

static double sum(Job* job) {
  const float* v = filled(job, job->side, 4);
  start_clock(job);
  double total = 0;
#pragma omp parallel for reduction(+ : total)
  for (long i = 0; i < job->side; ++i) total += v[i];
  stop_clock(job);
  return total;
}

static double histogram(Job* job) {
  const long n = job->side;
  const uint8_t* bytes = filled(job, n, 1);
  start_clock(job);
  long counts[256] = {0};
#pragma omp parallel for reduction(+ : counts)
  for (long i = 0; i < n; ++i) ++counts[bytes[i]];
  stop_clock(job);
  double total = 0;
  for (int at = 0; at < 256; ++at) total += (at % 7 + 1) * counts[at];
  return total;
}

static double binarise(Job* job) {
  const long n = job->side * job->side;
  const uint8_t* restrict rgb = filled(job, 3 * n, 1);
  uint8_t* restrict out = filled(job, n, 1);
  start_clock(job);
#pragma omp parallel for
  for (long i = 0; i < n; ++i) out[i] = 0.299 * rgb[3 * i] + 0.587 * rgb[3 * i + 1] + 0.114 * rgb[3 * i + 2];
#pragma omp parallel for
  for (long i = 0; i < n; ++i) out[i] = out[i] > 128 ? 255 : 0;
  stop_clock(job);
  double total = 0;
  for (long at = 0; at < (job->is_random ? 1 : n); ++at) total += (at % 7 + 1) * out[at];
  return total;
}

static double steps(Job* job) {
  const long n = job->side;
  double* v = filled(job, n, 8);
  start_clock(job);
  for (long step = 0; step < job->steps; ++step) {
#pragma omp parallel for
    for (long i = 0; i < n; ++i) v[i] = i < 5 ? v[i] * 2 : v[i];
  }
  stop_clock(job);
  return checksum(job, v, n);
}

static double relax(Job* job) {
  const long n = job->side;
  double* u = filled(job, n * n, 8);
  double* v = filled(job, n * n, 8);
  if (job->is_random) memset(v, 0, n * n * sizeof *v);
  start_clock(job);
  long rounds = 0;
  double change = 1e300;
  for (; change > 0 && rounds < job->steps; ++rounds) {
    change = 0;
#pragma omp parallel for reduction(max : change)
    for (long i = 1; i < n - 1; ++i) {
      for (long at = i * n + 1; at < i * n + n - 1; ++at) {
        v[at] = (u[at - n] + u[at + n] + u[at - 1] + u[at + 1]) / 4 + 0.001;
        if (fabs(v[at] - u[at]) > change) change = fabs(v[at] - u[at]);
      }
    }
    double* const old = u;
    u = v;
    v = old;
  }
  stop_clock(job);
  return rounds + 2 * change;
}

static double nbody(Job* job) {
  const long n = job->side;
  const double* position = filled(job, 3 * n, 8);
  const double* mass = filled(job, n, 8);
  double* pull = filled(job, 3 * n, 8);
  start_clock(job);
#pragma omp parallel for
  for (long i = 0; i < n; ++i) {
    double total[3] = {0};
    for (long j = 0; j < n; ++j) {
      double apart[3];
      for (int axis = 0; axis < 3; ++axis) apart[axis] = position[3 * j + axis] - position[3 * i + axis];
      const double r2 = apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] + 0.01;
      const double strength = mass[j] / (r2 * sqrt(r2));
      for (int axis = 0; axis < 3; ++axis) total[axis] += apart[axis] * strength;
    }
    memcpy(&pull[3 * i], total, sizeof total);
  }
  stop_clock(job);
  return checksum(job, pull, 3 * n);
}

static double prefix_sum(Job* job) {
  const double* v = filled(job, job->side, 8);
  double* out = filled(job, job->side, 8);
  start_clock(job);
  double total = 0;
  for (long i = 0; i < job->side; ++i) out[i] = total += v[i];
  stop_clock(job);
  return checksum(job, out, job->side);
}

static int largest_first(const void* one, const void* other) {
  return (*(const double*)one < *(const double*)other) - (*(const double*)one > *(const double*)other);
}

static double sort(Job* job) {
  double* v = filled(job, job->side, 8);
  start_clock(job);
  qsort(v, job->side, sizeof *v, largest_first);
  stop_clock(job);
  return checksum(job, v, job->side);
}

static void measure(double (*workload)(Job*), Job job) {
  double times[most_repeats];
  double result = 0;
  int repeats = 0;
  for (const double start = omp_get_wtime(); repeats < most_repeats && omp_get_wtime() - start < 1;
       ++repeats) {
    result = workload(&job);
    times[repeats] = job.seconds;
    while (job.array_count > 0) free(job.arrays[--job.array_count]);
  }
  qsort(times, repeats, sizeof *times, largest_first);
  printf("%.9g %.17g\n", times[repeats / 2], result);
}

int main(int count, char** words) {
  const struct {
    const char* name;
    double (*run)(Job*);
  } workloads[] = {{"sum", sum},     {"histogram", histogram}, {"binarise", binarise},     {"steps", steps},
                   {"relax", relax}, {"nbody", nbody},         {"prefix_sum", prefix_sum}, {"sort", sort}};
  for (int at = 1; at + 3 < count; at += 4) {
    for (size_t known = 0; known < sizeof workloads / sizeof *workloads; ++known) {
      if (strcmp(words[at], workloads[known].name) != 0) continue;
      measure(workloads[known].run, (Job){.is_random = strcmp(words[at + 1], "random") == 0,
                                          .side = atol(words[at + 2]),
                                          .steps = atol(words[at + 3])});
    }
  }
}
