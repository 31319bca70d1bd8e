"""The workloads as Numba-CUDA's manual would have them. loops.pl describes the arguments and the output."""

import math
import statistics
import sys
import time
import warnings

import numpy

numpy.row_stack = numpy.vstack  # Numba-CUDA still imports this name, which NumPy has dropped.
from numba import cuda  # noqa: E402

warnings.simplefilter("ignore")  # The small checking runs cannot fill the GPU.


def filled(fill, shape, dtype):
    if fill == "iota":
        return cuda.to_device(numpy.arange(numpy.prod(shape), dtype=dtype).reshape(shape))
    random = numpy.random.default_rng(1)
    return cuda.to_device(random.integers(0, 256, shape, dtype) if dtype == numpy.uint8 else random.random(shape, dtype))


def blocks(threads, block=256):
    return -(-threads // block)


add_up = cuda.reduce(lambda one, other: one + other)


@cuda.jit
def count_bytes(values, counts):
    i = cuda.grid(1)
    if i < values.size:
        cuda.atomic.add(counts, values[i], 1)


@cuda.jit
def to_grey(rgb, out):
    j, i = cuda.grid(2)
    if i < out.shape[0] and j < out.shape[1]:
        out[i, j] = int(0.299 * rgb[i, j, 0] + 0.587 * rgb[i, j, 1] + 0.114 * rgb[i, j, 2])


@cuda.jit
def to_black_and_white(out, threshold):
    j, i = cuda.grid(2)
    if i < out.shape[0] and j < out.shape[1]:
        out[i, j] = 255 if out[i, j] > threshold else 0


@cuda.jit
def step(v):
    i = cuda.grid(1)
    if i < v.size:
        v[i] = v[i] * 2 if i < 5 else v[i]


@cuda.jit
def relax_round(u, v, changes, number):
    j, i = cuda.grid(2)
    change = 0.0
    if 0 < i < u.shape[0] - 1 and 0 < j < u.shape[1] - 1:
        v[i, j] = (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1]) / 4 + 0.001
        change = abs(v[i, j] - u[i, j])
    if change > changes[number]:
        cuda.atomic.max(changes, number, change)


@cuda.jit
def pull_of_all(position, mass, pull):
    i = cuda.grid(1)
    if i >= mass.size:
        return
    ax = ay = az = 0.0
    for j in range(mass.size):
        dx = position[j, 0] - position[i, 0]
        dy = position[j, 1] - position[i, 1]
        dz = position[j, 2] - position[i, 2]
        r2 = dx * dx + dy * dy + dz * dz + 0.01
        strength = mass[j] / (r2 * math.sqrt(r2))
        ax += dx * strength
        ay += dy * strength
        az += dz * strength
    pull[i, 0], pull[i, 1], pull[i, 2] = ax, ay, az


# Each workload makes its arrays, and gives a function that runs once and returns the result.
def total(fill, n, _):
    v = filled(fill, n, numpy.float32)
    return lambda: [add_up(v)]


def histogram(fill, n, _):
    values, counts = filled(fill, n, numpy.uint8), cuda.to_device(numpy.zeros(256, numpy.int64))

    def run():
        count_bytes[blocks(n), 256](values, counts)
        return counts

    return run


def binarise(fill, n, _):
    rgb, out = filled(fill, (n, n, 3), numpy.uint8), cuda.device_array((n, n), numpy.uint8)
    grid = (blocks(n, 32), blocks(n, 8)), (32, 8)

    def run():
        to_grey[grid](rgb, out)
        to_black_and_white[grid](out, 128)
        return out

    return run


def steps(fill, n, count):
    v = filled(fill, n, numpy.float64)

    def run():
        for _ in range(count):
            step[blocks(n), 256](v)
        return v

    return run


def relax(fill, n, limit):
    def run():
        u = filled(fill, (n, n), numpy.float64)
        v = filled(fill, (n, n), numpy.float64) if fill == "iota" else cuda.to_device(numpy.zeros((n, n)))
        changes = cuda.to_device(numpy.zeros(limit))
        rounds, change = 0, 1e300
        while change > 0 and rounds < limit:
            relax_round[(blocks(n, 32), blocks(n, 8)), (32, 8)](u, v, changes, rounds)
            u, v, change, rounds = v, u, changes[rounds], rounds + 1
        return [rounds, change]

    return run


def nbody(fill, n, _):
    position, mass = filled(fill, (n, 3), numpy.float64), filled(fill, n, numpy.float64)
    pull = cuda.device_array_like(position)

    def run():
        pull_of_all[blocks(n), 256](position, mass, pull)
        return pull

    return run


WORKLOADS = dict(sum=total, histogram=histogram, binarise=binarise, steps=steps, relax=relax, nbody=nbody)


def measure(name, fill, side, count):
    run = WORKLOADS[name](fill, int(side), int(count))
    if fill == "iota":
        result = run()
        values = numpy.ravel(result if isinstance(result, list) else result.copy_to_host())
        return 0, float(numpy.dot(numpy.arange(values.size) % 7 + 1.0, values))
    times = []
    while len(times) < 31 and sum(times) < 0.3:
        start = time.perf_counter()
        run()
        cuda.synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median_low(times), 0


for at in range(1, len(sys.argv), 4):
    print(*measure(*sys.argv[at : at + 4]))
