"""Exchanges tensors with other libraries through the C interface.

usage: dlpack_peers.py LIBPERCUDA numpy|cupy|torch...

The exit status is 77 if one of them is not installed. PyTorch's tensors are tried on a GPU.
"""

import ctypes as c
import importlib
import sys

percuda = c.CDLL(sys.argv[1])
percuda.percuda_error_text.restype = c.c_char_p
capsules = c.pythonapi
capsules.PyCapsule_GetName.restype = c.c_char_p
capsules.PyCapsule_GetPointer.restype = c.c_void_p
capsules.PyCapsule_New.restype = c.py_object

# A capsule keeps the pointer to its name.
NAMES = {"": b"dltensor", "_versioned": b"dltensor_versioned"}
USED = {name: b"used_" + name for name in NAMES.values()}
VALUE_ARRAY = 4


class Value(c.Structure):
    _fields_ = [("kind", c.c_int), ("array", c.c_void_p), ("reserved", c.c_uint64)]


class Call(c.Structure):
    _fields_ = [("struct_size", c.c_size_t), ("arguments", c.POINTER(Value)), ("argument_count", c.c_size_t)]


class PercudaError(Exception):
    pass


def call(name, *arguments):
    error = c.c_void_p()
    if getattr(percuda, "percuda_" + name)(*arguments, c.byref(error)) != 0:
        text = percuda.percuda_error_text(error).decode()
        percuda.percuda_error_free(error)
        raise PercudaError(text)


def make(name, *arguments):
    made = c.c_void_p()
    call(name, *arguments, c.byref(made))
    return made


class Array:
    """A percuda_array over a peer's tensor, which can be handed to a peer again."""

    def __init__(self, tensor):
        self.handle = None
        self.device = tensor.__dlpack_device__()
        try:
            capsule = c.py_object(tensor.__dlpack__(max_version=(1, 2)))
        except TypeError:
            capsule = c.py_object(tensor.__dlpack__())
        name = capsules.PyCapsule_GetName(capsule)
        self.is_versioned = name == NAMES["_versioned"]
        pointer = c.c_void_p(capsules.PyCapsule_GetPointer(capsule, name))
        self.handle = make("array_from_dlpack" + "_versioned" * self.is_versioned, pointer)
        capsules.PyCapsule_SetName(capsule, USED[name])

    def __del__(self, free=percuda.percuda_array_free):
        free(self.handle)

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, max_version=None, **_):
        form = "_versioned" if max_version else ""
        return capsules.PyCapsule_New(make("array_to_dlpack" + form, self.handle), NAMES[form], None)


def run(parameters, body, *tensors):
    text = f"sub f :Kernel(size => 'out') ({parameters}) {{ {body} }}".encode()
    kernel = make("kernel_from_text", None, text, c.c_size_t(len(text)), None, None)
    arrays = [Array(tensor) for tensor in tensors]
    values = (Value * len(arrays))(*(Value(VALUE_ARRAY, array.handle) for array in arrays))
    try:
        call("kernel_run", kernel, c.byref(Call(c.sizeof(Call), values, len(arrays))), None)
    finally:
        percuda.percuda_kernel_free(kernel)


def expect(found, wanted):
    if found != wanted:
        sys.exit(f"found {found}, but wanted {wanted}")


def check_numbers(peer, new):
    for name in "int8 uint8 int16 int32 int64 float16 float32 float64".split():
        matrix = new([[1, 2, 3], [4, 5, 6]], name)
        run("$out", "$out->[$x][$y] += 10 * $x", matrix.T)
        expect(matrix.tolist(), [[1, 12, 23], [4, 15, 26]])
        for view in matrix, matrix.T, matrix[:, ::2], matrix[:0]:
            again = peer.from_dlpack(Array(view))
            expect((again.tolist(), again.dtype), (view.tolist(), view.dtype))


def check_rank_zero(peer, new):
    values, factor = new([1, 2], "float32"), new(3, "int32")
    run("$out, $by", "$out->[$x] *= $by", values, factor)
    expect(values.tolist(), [3, 6])
    expect(peer.from_dlpack(Array(factor)).tolist(), 3)


def check_bools(peer, new):
    mask = new([True, False, True], "bool")
    run("$out", "$out->[$x] = 2 * $x * $out->[$x]", mask)
    expect(mask.view(peer.uint8).tolist(), [0, 0, 1])
    expect(peer.from_dlpack(Array(mask)).dtype, mask.dtype)


def check_read_only(numpy, new):
    frozen = new([1, 2], "int32")
    frozen.flags.writeable = False
    expect(numpy.from_dlpack(Array(frozen)).flags.writeable, False)
    try:
        run("$out", "$out->[$x] = 0", frozen)
    except PercudaError as error:
        expect("$out, which is read-only" in str(error), True)
    expect(frozen.tolist(), [1, 2])


def check(name):
    try:
        peer = importlib.import_module(name)
    except ImportError:
        sys.exit(77)
    place = {"device": "cuda"} if name == "torch" else {}

    def new(values, type_name):
        return peer.asarray(values, dtype=getattr(peer, type_name, bool), **place)

    checks = [check_numbers, check_rank_zero]
    if Array(new([1], "int32")).is_versioned:
        checks += [check_bools] + [check_read_only] * (name == "numpy")
    for one in checks:
        one(peer, new)
    print(name, peer.__version__, "passed", *(one.__name__ for one in checks))


for peer_name in sys.argv[2:]:
    check(peer_name)
