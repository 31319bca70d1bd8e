// The subs of this folder in plain C. Numbers have perl's widths: 64-bit integers and doubles.
// `plain NAME ARG...` prints the result and the seconds that it took.

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int64_t smaller(int64_t p, int64_t q) { return p < q ? p : q; }

static double edit_distance(char** arguments) {
  const char *s = arguments[0], *t = arguments[1];
  const int64_t rows = strlen(s), columns = strlen(t);
  const size_t bytes = (columns + 1) * sizeof(int64_t);
  int64_t *previous = malloc(bytes), *current = malloc(bytes);
  for (int64_t j = 0; j <= columns; ++j) previous[j] = j;
  for (int64_t i = 1; i <= rows; ++i) {
    current[0] = i;
    for (int64_t j = 1; j <= columns; ++j) {
      const int64_t cost = s[i - 1] != t[j - 1];
      current[j] = smaller(smaller(previous[j] + 1, current[j - 1] + 1), previous[j - 1] + cost);
    }
    memcpy(previous, current, bytes);
  }
  const int64_t distance = previous[columns];
  free(previous);
  free(current);
  return distance;
}

static double sieve(char** arguments) {
  const int64_t limit = atoll(arguments[0]);
  int64_t *least = calloc(limit + 1, sizeof *least), *primes = malloc(limit * sizeof *primes);
  int64_t count = 0, total = 0;
  for (int64_t n = 2; n <= limit; ++n) {
    if (!least[n]) primes[count++] = least[n] = n;
    for (int64_t k = 0; k < count && primes[k] <= least[n] && primes[k] * n <= limit; ++k) {
      least[primes[k] * n] = primes[k];
    }
    total += least[n];
  }
  free(least);
  free(primes);
  return total;
}

typedef struct {
  double x, y, z, vx, vy, vz, mass;
} Body;

static double orbits(char** arguments) {
  enum { count = 5 };
  Body bodies[count] = {{.mass = 40}};
  for (int i = 1; i < count; ++i)
    bodies[i] = (Body){.x = 5 * i, .z = i / 8.0, .vy = sqrt(8.0 / i), .mass = 0.04 / i};
  const double dt = 0.01;
  for (int64_t steps = atoll(arguments[0]); steps > 0; --steps) {
    for (Body* p = bodies; p < bodies + count; ++p) {
      for (Body* q = p + 1; q < bodies + count; ++q) {
        const double dx = p->x - q->x, dy = p->y - q->y, dz = p->z - q->z;
        const double squared = dx * dx + dy * dy + dz * dz;
        const double pull = dt / (squared * sqrt(squared));
        p->vx -= dx * q->mass * pull;
        p->vy -= dy * q->mass * pull;
        p->vz -= dz * q->mass * pull;
        q->vx += dx * p->mass * pull;
        q->vy += dy * p->mass * pull;
        q->vz += dz * p->mass * pull;
      }
    }
    for (Body* body = bodies; body < bodies + count; ++body) {
      body->x += dt * body->vx;
      body->y += dt * body->vy;
      body->z += dt * body->vz;
    }
  }
  return bodies[1].x;
}

static int64_t place(int64_t n, int64_t row, int64_t* columns, int64_t* rising, int64_t* falling) {
  if (row == n) return 1;
  int64_t ways = 0;
  for (int64_t column = 0; column < n; ++column) {
    const int64_t up = row + column, down = row - column + n;
    if (columns[column] || rising[up] || falling[down]) continue;
    columns[column] = rising[up] = falling[down] = 1;
    ways += place(n, row + 1, columns, rising, falling);
    columns[column] = rising[up] = falling[down] = 0;
  }
  return ways;
}

static double queens(char** arguments) {
  const int64_t n = atoll(arguments[0]);
  int64_t* flags = calloc(5 * n, sizeof *flags);
  const int64_t ways = place(n, 0, flags, flags + n, flags + 3 * n);
  free(flags);
  return ways;
}

typedef struct {
  int64_t length, node;
} Step;

typedef struct {
  Step* items;
  int64_t count, room;
} Steps;

static void append(Steps* steps, Step step) {
  if (steps->count == steps->room) {
    steps->room = steps->room ? 2 * steps->room : 4;
    steps->items = realloc(steps->items, steps->room * sizeof step);
  }
  steps->items[steps->count++] = step;
}

static void heap_add(Steps* heap, Step entry) {
  int64_t at = heap->count;
  append(heap, entry);
  for (; at > 0 && heap->items[(at - 1) / 2].length > entry.length; at = (at - 1) / 2) {
    heap->items[at] = heap->items[(at - 1) / 2];
  }
  heap->items[at] = entry;
}

static Step heap_take(Steps* heap) {
  Step* items = heap->items;
  const Step top = items[0], entry = items[--heap->count];
  int64_t at = 0;
  for (int64_t child; (child = 2 * at + 1) < heap->count; at = child) {
    if (child + 1 < heap->count && items[child + 1].length < items[child].length) ++child;
    if (entry.length <= items[child].length) break;
    items[at] = items[child];
  }
  items[at] = entry;
  return top;
}

static double shortest_paths(char** arguments) {
  const int64_t n = atoll(arguments[0]);
  Steps *edges = calloc(n, sizeof *edges), heap = {0};
  int64_t *distance = malloc(n * sizeof *distance), state = 1, total = 0;
  for (int64_t from = 0; from < n; ++from) {
    distance[from] = from == 0 ? 0 : INT64_MAX;
    for (int k = 0; k < 6; ++k) {
      state = state * 48271 % 2147483647;
      append(&edges[from], (Step){1 + (state >> 20), state % n});
    }
  }
  heap_add(&heap, (Step){0, 0});
  while (heap.count) {
    const Step here = heap_take(&heap);
    if (here.length > distance[here.node]) continue;
    total += here.length;
    for (int64_t k = 0; k < edges[here.node].count; ++k) {
      const Step edge = edges[here.node].items[k];
      if (distance[edge.node] <= here.length + edge.length) continue;
      distance[edge.node] = here.length + edge.length;
      heap_add(&heap, (Step){distance[edge.node], edge.node});
    }
  }
  for (int64_t from = 0; from < n; ++from) free(edges[from].items);
  free(edges);
  free(heap.items);
  free(distance);
  return total;
}

static void swap(int64_t* p, int64_t* q) {
  const int64_t kept = *p;
  *p = *q;
  *q = kept;
}

static double pancakes(char** arguments) {
  const int64_t n = atoll(arguments[0]);
  int64_t order[n], count[n], stack[n], flips = 0;
  for (int64_t i = 0; i < n; ++i) order[i] = i, count[i] = 0;
  for (int64_t level = 1; level < n;) {
    if (count[level] == level) {
      count[level++] = 0;
      continue;
    }
    swap(&order[level % 2 ? count[level] : 0], &order[level]);
    ++count[level];
    level = 1;

    memcpy(stack, order, sizeof stack);
    for (; stack[0]; ++flips) {
      for (int64_t low = 0, high = stack[0]; low < high; ++low, --high) swap(&stack[low], &stack[high]);
    }
  }
  return flips;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char** words) {
  const struct {
    const char* name;
    double (*run)(char**);
  } subs[] = {
      {"edit_distance", edit_distance},   {"sieve", sieve},      {"orbits", orbits}, {"queens", queens},
      {"shortest_paths", shortest_paths}, {"pancakes", pancakes}};
  for (size_t at = 0; count > 2 && at < sizeof subs / sizeof *subs; ++at) {
    if (strcmp(words[1], subs[at].name) != 0) continue;
    const double start = now();
    const double result = subs[at].run(words + 2);
    printf("%.17g %g\n", result, now() - start);
    return 0;
  }
  return 2;
}
