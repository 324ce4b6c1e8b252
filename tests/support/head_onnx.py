"""A stand-in with YuNet's inputs and outputs that takes white patches for faces.

YuNet's weights are not ours to ship, so this lets OpenCV's own decoder run all the same.
The numbers are the field numbers of onnx.proto.
"""

import numpy as np


def _varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _message(*fields):
    def encoded(number, value):
        if isinstance(value, int):
            return _varint(number << 3) + _varint(value)
        value = value.encode() if isinstance(value, str) else value
        return _varint(number << 3 | 2) + _varint(len(value)) + value

    return b"".join(encoded(*field) for field in fields)


def _node(kind, inputs, output, **lists):
    attributes = (_message((1, key), *((8, n) for n in v), (20, 7)) for key, v in lists.items())
    parts = [*((1, name) for name in inputs), (2, output), (4, kind), *((5, a) for a in attributes)]
    return 1, _message(*parts)


def _tensor(name, values):
    values = np.asarray(values, "<f4")
    return 5, _message(*((1, n) for n in values.shape), (2, 1), (8, name), (9, values.tobytes()))


def _port(name, shape):
    sizes = _message(*((1, _message((1, n))) for n in shape))
    return _message((1, name), (2, _message((1, _message((1, 1), (2, sizes))))))


def white_patch_finder():
    """Each cell scores its brightness, and proposes a box of two cells with level eyes."""
    graph = [(11, _port("input", (1, 3, 640, 640)))]
    biases = {
        "cls": [0],
        "obj": [1],
        "bbox": [0.5, 0.5, np.log(2), np.log(2)],
        "kps": [0, 0, 1] + 7 * [0],
    }
    for kind, bias in biases.items():
        for stride in (8, 16, 32):
            name, cell = f"{kind}_{stride}", (stride, stride)
            weight = (name == "cls_32") / (255 * 3 * stride**2)
            graph += [
                _tensor(f"w{name}", np.full((len(bias), 3, *cell), weight)),
                _tensor(f"b{name}", bias),
                _node(
                    "Conv",
                    ["input", f"w{name}", f"b{name}"],
                    f"c{name}",
                    kernel_shape=cell,
                    strides=cell,
                ),
                _node("Transpose", [f"c{name}"], name, perm=(0, 2, 3, 1)),
                (12, _port(name, (1, 640 // stride, 640 // stride, len(bias)))),
            ]
    return _message((1, 6), (7, _message(*graph)), (8, _message((2, 11))))
