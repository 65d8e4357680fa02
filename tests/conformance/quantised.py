"""Random weights in llama.cpp's block formats. Each function gives (blocks, their values)."""
import numpy as np


def random_blocks(rng, count, **fields):
    """Fields of halves are scales, and get moderate values."""
    dtype = np.dtype(list(fields.items()))
    blocks = rng.integers(256, size=count * dtype.itemsize, dtype=np.uint8).view(dtype)
    for name, kind in fields.items():
        if kind == "f2":
            blocks[name] = rng.uniform(0.01, 0.05, count)
    return blocks


def bit_fields(data, bits, run):
    """Each run of bytes gives its lowest fields first, then the next ones, and so on."""
    runs = data.reshape(len(data), -1, 1, run).astype(int)
    return (runs >> np.arange(0, 8, bits)[:, None] & (1 << bits) - 1).reshape(len(data), -1)


def scale(blocks, name="d"):
    return blocks[name].astype(float)[:, None]


def split_scales(blocks, low_run, high_run):
    return (bit_fields(blocks["scales_low"], 4, low_run)
            + 16 * bit_fields(blocks["scales_high"], 2, high_run) - 32)


def bf16(rng, count):
    bits = rng.normal(size=count).astype(np.float32).view(np.uint32) & 0xFFFF0000
    return (bits >> 16).astype(np.uint16), bits.view(np.float32).astype(float)


def f16(rng, count):
    values = rng.normal(size=count).astype(np.float16)
    return values, values.astype(float)


def mxfp4(rng, count):
    blocks = random_blocks(rng, count // 32, exponent="u1", codes="16u1")
    blocks["exponent"] = rng.integers(122, 128, len(blocks))
    levels = np.outer([1, -1], [0, 0.5, 1, 1.5, 2, 3, 4, 6]).ravel()
    factors = 2 ** (scale(blocks, "exponent") - 127)
    return blocks, factors * levels[bit_fields(blocks["codes"], 4, 16)]


def q4_1(rng, count):
    blocks = random_blocks(rng, count // 32, d="f2", least="f2", levels="16u1")
    return blocks, scale(blocks) * bit_fields(blocks["levels"], 4, 16) + scale(blocks, "least")


def q5_0(rng, count):
    blocks = random_blocks(rng, count // 32, d="f2", high="4u1", low="16u1")
    levels = bit_fields(blocks["low"], 4, 16) + 16 * bit_fields(blocks["high"], 1, 1) - 16
    return blocks, scale(blocks) * levels


def q3_k(rng, count):
    blocks = random_blocks(rng, count // 256, high="32u1", low="64u1", scales_low="8u1",
                           scales_high="4u1", d="f2")
    levels = bit_fields(blocks["low"], 2, 32) + 4 * bit_fields(blocks["high"], 1, 32) - 4
    scales = split_scales(blocks, 8, 4)
    return blocks, scale(blocks) * scales.repeat(16, 1) * levels


def q4_k(rng, count):
    blocks = random_blocks(rng, count // 256, d="f2", least="f2", scales="4u1", offsets="4u1",
                           rest="4u1", levels="128u1")

    def six_bits(name, low):
        return np.hstack([blocks[name] & 63, low | blocks[name] >> 6 << 4]).repeat(32, 1)

    return blocks, (scale(blocks) * six_bits("scales", blocks["rest"] & 15)
                    * bit_fields(blocks["levels"], 4, 32)
                    - scale(blocks, "least") * six_bits("offsets", blocks["rest"] >> 4))


def q6_k(rng, count):
    blocks = random_blocks(rng, count // 256, low="128u1", high="64u1", scales="16i1", d="f2")
    levels = bit_fields(blocks["low"], 4, 64) + 16 * bit_fields(blocks["high"], 2, 32) - 32
    return blocks, scale(blocks) * blocks["scales"].repeat(16, 1) * levels


def iq4_xs(rng, count):
    blocks = random_blocks(rng, count // 256, d="f2", scales_high="2u1", scales_low="4u1",
                           codes="128u1")
    levels = np.array([-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113])
    scales = split_scales(blocks, 1, 1)
    return blocks, scale(blocks) * scales.repeat(32, 1) * levels[bit_fields(blocks["codes"], 4, 16)]


FORMATS = {function.__name__: function
           for function in (bf16, f16, mxfp4, q4_1, q5_0, q3_k, q4_k, q6_k, iq4_xs)}


def weights(rng, name, shape):
    blocks, values = FORMATS[name](rng, int(np.prod(shape)))
    return blocks.view(np.uint8), values.reshape(shape)
