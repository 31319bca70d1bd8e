"""The benchmark's kernels as Numba-CUDA's manual would have them. Its arguments and output are handwritten.cu's."""

import json
import statistics
import sys
import warnings

import numpy

numpy.row_stack = numpy.vstack  # Numba-CUDA still imports this name, which NumPy has dropped.
from numba import cuda  # noqa: E402

warnings.simplefilter("ignore")  # The small checking runs cannot fill the GPU.


@cuda.jit
def mandelbrot(out, limit):
    y, x = cuda.grid(2)
    if x < out.shape[0] and y < out.shape[1]:
        cr = -2 + 3 * y / out.shape[1]
        ci = -1.5 + 3 * x / out.shape[0]
        zr, zi, i = 0.0, 0.0, 0
        while i < limit and zr * zr + zi * zi <= 4:
            zr, zi = zr * zr - zi * zi + cr, 2 * zr * zi + ci
            i += 1
        out[x, y] = i


@cuda.jit
def matmul(left, right, out, n):
    y, x = cuda.grid(2)
    if x < out.shape[0] and y < out.shape[1]:
        total = numpy.float32(0)
        for k in range(n):
            total += right[k, y] * left[x, k]
        out[x, y] = total


@cuda.jit
def saxpy(scale, u, v):
    x = cuda.grid(1)
    if x < v.size:
        v[x] = scale * u[x] + v[x]


@cuda.jit
def stencil(source, out):
    y, x = cuda.grid(2)
    if 0 < x < out.shape[0] - 1 and 0 < y < out.shape[1] - 1:
        out[x, y] = (source[x - 1, y] + source[x + 1, y] + source[x, y - 1] + source[x, y + 1]) / 4


@cuda.jit
def transpose(source, out):
    y, x = cuda.grid(2)
    if x < out.shape[0] and y < out.shape[1]:
        out[x, y] = source[y, x]


def argument(word):
    name, value = word.split("=")
    if ":" not in value:
        return numpy.float32(value) if "." in value else int(value)
    fill, extents = value.split(":")
    shape = [int(extent) for extent in extents.split("x")]
    dtype = numpy.int32 if name.endswith(":i") else numpy.float32
    if fill == "random":
        return cuda.to_device(numpy.random.default_rng(1).random(shape, dtype))
    elements = numpy.arange(numpy.prod(shape), dtype=dtype).reshape(shape) if fill == "iota" else numpy.zeros(shape, dtype)
    return cuda.to_device(elements)


def seconds_for(launch, repeats):
    """Launches are queued one behind another, so that Python's own time stays out."""
    start, stop = cuda.event(), cuda.event()
    launch()
    start.record()
    for _ in range(repeats):
        launch()
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) / 1000 / repeats


def main(mode, name, *words):
    arguments = [argument(word) for word in words]
    out = [each for each in arguments if cuda.is_cuda_array(each)][-1]
    block = (256,) if out.ndim == 1 else (32, 8)
    grid = tuple(-(-extent // threads) for extent, threads in zip(reversed(out.shape), block))
    kernel = globals()[name][grid, block]
    kernel(*arguments)
    if mode == "print":
        print(json.dumps(out.copy_to_host().ravel().tolist()))
    else:
        print(json.dumps({"run_seconds": statistics.median(seconds_for(lambda: kernel(*arguments), 3) for _ in range(3))}))


main(*sys.argv[1:])
