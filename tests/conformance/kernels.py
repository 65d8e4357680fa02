"""Kernels of the corpus, launched as their programs launch them, with references in numpy."""
import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import corpus
from conformance.quantised import weights
from dispatch import Buffer, Case, Suite, Unsuited, output, pack

suite = Suite()
SINGLE, HALF = 1e-5, 2e-3  # tolerances, relative to the largest result
UNUSED = np.zeros(4, np.float32)


def launch(module, arrays, groups, push=b"", **fields):
    """`arrays` lists set 0 by binding, with None for a gap."""
    buffers = {f"0:{binding}": array if isinstance(array, Buffer) else Buffer(array)
               for binding, array in enumerate(arrays) if array is not None}
    return Case(corpus.FOLDER / "compute" / f"{module}.spv", buffers, (*groups, 1, 1)[:3], push,
                **fields)


def normal(rng, *shape, dtype=np.float32):
    return rng.normal(size=shape).astype(dtype)


def bound(expected, tolerance=SINGLE):
    return tolerance * np.abs(expected[np.isfinite(expected)]).max()


def result(expected, dtype=np.float32, tolerance=SINGLE):
    return output(expected, dtype, bound(expected, tolerance))


def updated(initial, expected, tolerance=SINGLE):
    return Buffer(initial, expected, bound(expected, tolerance))


# ---- llama.cpp's push constants ----

def extents(array):
    """Four of them, innermost first."""
    return (*array.shape[::-1], 1, 1, 1)[:4]


def strides(array):
    return (*(stride // array.itemsize for stride in array.strides[::-1]), 0, 0, 0)[:4]


def tensor(array):
    return *extents(array), *strides(array)


def divisor(number):
    """The multiplier and the shift with which the kernels divide."""
    shift = (number - 1).bit_length()
    return 2 ** 32 * (2 ** shift - number) // number + 1, shift


def index_divisors(array):
    return [divisor(math.prod(extents(array)[:k])) for k in (3, 2, 1)]


def unary_push(source, target, *parameters):
    packed = []
    for array in (source, target):
        multipliers, shifts = zip(*index_divisors(array))
        packed += [*multipliers, int.from_bytes(bytes(shifts), "little")]
    return pack(source.size, *tensor(source), *tensor(target), 0, *(*parameters, 0, 0, 0)[:4],
                *packed)


def binary_push(a, b, target):
    return pack(a.size, *tensor(a), *tensor(b), *tensor(target))


def rows_push(source, target, weight=1.0):
    columns, rows, planes, _ = extents(source)
    return pack(columns, rows, planes, *strides(source)[1:], *strides(target)[1:], weight, 0,
                *divisor(rows * planes), *divisor(rows))


# ---- Element-wise ----

@suite.case()
def xielu_of_a_transposed_view(rng, wave):
    stored = 2 * normal(rng, 3, 19, 13)
    x = stored.transpose(0, 2, 1)
    expected = np.where(x > 0, x * (0.8 * x + 0.5),
                        (np.expm1(np.minimum(x, -1e-6)) - x) * 0.3 + 0.5 * x).copy()
    return launch("ggml-xielu_f32", [stored, result(expected)], [2],
                  unary_push(x, expected, 0.3, 0.8, 0.5, -1e-6))


@suite.case()
def gelu_times_gate(rng, wave):
    x, gate = 2 * normal(rng, 7, 61), normal(rng, 7, 61)
    gelu = 0.5 * x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x ** 3)))
    return launch("ggml-gelu_mul_f32", [x, gate, result(gelu * gate)], [1], binary_push(x, gate, x))


@suite.case()
def geglu_of_halves(rng, wave):
    x, gate = normal(rng, 9, 70, dtype=np.float16), normal(rng, 9, 70, dtype=np.float16)
    wide = x.astype(float)
    expected = 0.5 * wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) * gate
    two_inputs = 2
    push = pack(x.size, 70, 70, two_inputs, 0, 0, *strides(x) * 3, 9, 1, 0,
                *sum(index_divisors(x), ()))
    return launch("ggml-geglu_erf_f16", [x, gate, result(expected, np.float16, HALF)], [2], push)


@suite.case()
def adamw_step(rng, wave):
    x, gradient, first, second = normal(rng, 4, 700)
    second = np.abs(second)
    parameters = np.float32([0.1, 0.9, 0.99, 1e-8, 0.01, 1.5, 3])
    rate, beta1, beta2, epsilon, decay, bias1, bias2 = parameters
    new_first = first * beta1 + gradient * (1 - beta1)
    new_second = second * beta2 + gradient ** 2 * (1 - beta2)
    step = rate * new_first * bias1 / (np.sqrt(new_second * bias2) + epsilon)
    arrays = [updated(x, x * (1 - rate * decay) - step), gradient, updated(first, new_first),
              updated(second, new_second), parameters]
    return launch("ggml-opt_step_adamw_f32", arrays, [2], pack(700))


@suite.case()
def causal_mask(rng, wave):
    x = normal(rng, 6, 20)
    expected = np.where(np.arange(20) > 9 + np.arange(6)[:, None] % 3, -np.inf, x)
    return launch("ggml-diag_mask_inf_f32", [x, output(expected)], [6], pack(20, 3, 9))


@suite.case()
def timestep_embedding(rng, wave):
    steps = np.float32([0, 0.5, 1.75, 3])
    angles = steps[:, None] * 10000.0 ** (-np.arange(40) / 40)
    expected = np.hstack([np.cos(angles), np.sin(angles), np.zeros((4, 1))])
    return launch("ggml-timestep_embedding_f32", [steps, result(expected, tolerance=2 ** -11)],
                  [1, 4], pack(81, 81, 10000))


# ---- Softmax and norms ----

def softmax(x):
    powers = np.exp(x.astype(float) - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@suite.case(columns=[300, 700])
def masked_softmax(rng, wave, columns):
    x = 3 * normal(rng, 4, columns)
    mask = np.where(rng.random((2, columns)) < 0.2, -np.inf, normal(rng, 2, columns))
    slopes = np.array([0.5, 0.5, 0.25, 0.25])[:, None]
    push = pack(columns, 2, columns, 2, 2, 1, 1, columns, 0, 0, 0.7, 8.0, 0.5, 0.7, 2, 4, 0)
    return launch("ggml-soft_max_f32",
                  [x, mask, UNUSED, result(softmax(0.7 * x + slopes * np.tile(mask, (2, 1))))],
                  [4], push, spills=True,
                  beyond_lavapipe="it is very slow to compile, so it runs the longer rows alone"
                  if columns == 300 else "")


@suite.case()
def softmax_gradient(rng, wave):
    gradient, y = normal(rng, 5, 90), softmax(normal(rng, 5, 90)).astype(np.float32)
    expected = 0.5 * (gradient - (gradient * y).sum(1, keepdims=True)) * y
    return launch("ggml-soft_max_back_f32", [gradient, y, result(expected)], [5], pack(90, 5, 0.5))


def standardised(x):
    return (x - x.mean(1, float, keepdims=True)) / np.sqrt(x.var(1, float, keepdims=True) + 1e-5)


@suite.case()
def layer_norm(rng, wave):
    x = normal(rng, 3, 600) + 1
    return launch("ggml-norm_f32", [x, result(standardised(x))], [3], unary_push(x, x, 1e-5))


@suite.case()
def group_norm(rng, wave):
    x = 3 * normal(rng, 2, 1100) - 2
    return launch("ggml-group_norm_f32", [x, result(standardised(x))], [2], pack(1100, 0, 1e-5))


@suite.case()
def rms_norm_gradient(rng, wave):
    gradient, x = normal(rng, 2, 2, 640)
    square = (x * x).mean(1, float, keepdims=True) + 1e-5
    expected = (gradient - x
                * (x * gradient).mean(1, float, keepdims=True) / square) / np.sqrt(square)
    return launch("ggml-rms_norm_back_f32", [gradient, x, result(expected)], [2],
                  pack(640, 2, 1e-5))


# ---- Reductions, scans and sorts ----

@suite.case()
def row_means(rng, wave):
    x = normal(rng, 2, 3, 150) + 1
    means = x.mean(2, keepdims=True)
    return launch("ggml-sum_rows_f32", [x, result(means)], [6], rows_push(x, means, 1 / 150))


@suite.case()
def prefix_sums(rng, wave):
    x = normal(rng, 3, 2777)
    return launch("ggml-cumsum_f32", [x, result(x.cumsum(1, float))], [3], rows_push(x, x),
                  constants={1: wave, 2: 20}, spills=True)


@suite.case()
def argmax(rng, wave):
    x = normal(rng, 6, 210)
    return launch("ggml-argmax_f32", [x, output(x.argmax(1), np.int32)], [6], pack(210, 6))


@suite.case(columns=[100, 128])
def bitonic_argsort(rng, wave, columns):
    x = normal(rng, 3, columns)
    return launch("ggml-argsort_f32", [x, None, output(x.argsort(1), np.int32)], [1, 2],
                  pack(columns, 128, 7, 3, 0),
                  constants={0: 128, 1: 7})


@suite.case()
def count_equal(rng, wave):
    a, b = rng.integers(3, size=(2, 1300), dtype=np.int32)
    return launch("ggml-count_equal_i32", [a, b, Buffer(np.int32([0]), np.int32([np.sum(a == b)]))],
                  [3], pack(1300),
                  constants={0: 32})


@suite.case(count=[1200, 1201])
def sum_of_partial_products(rng, wave, count):
    parts = normal(rng, 5, count)
    return launch("ggml-split_k_reduce", [parts, result(parts.sum(0, float))], [2], pack(count, 5))


@suite.case()
def hadamard_transform(rng, wave):
    x, matrix = normal(rng, 6, 1024), np.ones((1, 1))
    while len(matrix) < 1024:
        matrix = np.kron([[1, 1], [1, -1]], matrix)
    return launch("ggml-fwht_f32", [x, result(0.125 * x @ matrix)], [2], pack(6, 0, 0, 0.125),
                  constants={0: wave, 1: 1024}, spills=True)


# ---- Quantised weights ----

@suite.case(encoding=["q4_k", "q6_k", "iq4_xs"])
def dequantise(rng, wave, encoding):
    data, values = weights(rng, encoding, (5, 256))
    return launch(f"ggml-dequant_{encoding}", [data, result(values, np.float16, HALF)], [1],
                  pack(5, 256, 256, 256, values.size),
                  beyond_lavapipe="Mesa 25.0 crashes on it" if encoding.endswith("_k") else "")


@suite.case()
def quantise_to_bytes(rng, wave):
    """Each value lies near a level, so that no rounding is in doubt."""
    levels, steps = rng.integers(-126, 127, (8, 32)), 2.0 ** rng.integers(-8, 0, (8, 1))
    x = levels + rng.uniform(-0.3, 0.3, levels.shape)
    x[:, 5] = levels[:, 5] = 127
    halves = np.hstack([steps, steps * levels.sum(1, keepdims=True)]).astype(np.float16)
    expected = np.hstack([halves.view(np.uint8), levels.astype(np.int8).view(np.uint8)])
    return launch("ggml-quantize_q8_1", [(x * steps).astype(np.float32), output(expected)], [2],
                  pack(256, 2))


MATRIX_VECTOR = {"bf16": ("f32_f32_subgroup_no_shmem", np.float32),
                 "q5_0": ("f32_f32_subgroup_no_shmem", np.float32),
                 "q3_k": ("f16_f32", np.float16)}


@suite.case(encoding=MATRIX_VECTOR)
def matrix_times_vectors(rng, wave, encoding):
    (variant, dtype), rows, columns = MATRIX_VECTOR[encoding], 7, 1280
    data, matrix = weights(rng, encoding, (rows, columns))
    vectors = normal(rng, 2, columns, dtype=dtype)
    push = pack(columns, columns, columns, rows, matrix.size, columns, rows, 0, 0, 1, 1, 1, 1)
    # Without shared memory a workgroup must be one subgroup.
    return launch(f"ggml-mul_mat_vec_{encoding}_{variant}",
                  [data, vectors, result(vectors @ matrix.T), UNUSED, UNUSED],
                  [4], push, constants={0: wave if "no_shmem" in variant else 32, 1: 2, 2: 2},
                  spills=True)


EXPERTS = {"f16": "_subgroup_no_shmem", "q4_1": "_subgroup", "q6_k": "_subgroup_no_shmem",
           "iq4_xs": "", "mxfp4": ""}


@suite.case(encoding=EXPERTS)
def chosen_experts_times_vectors(rng, wave, encoding):
    if encoding == "q6_k" and wave < 16:
        raise Unsuited("sixteen invocations share each block")
    variant, rows, columns, chosen = EXPERTS[encoding], 11, 1024, np.int32([2, 0])
    data, experts = weights(rng, encoding, (3, rows, columns))
    vectors = normal(rng, 2, columns)
    expected = np.einsum("erc,ec->er", experts[chosen], vectors)
    push = pack(columns, columns, columns, rows, rows * columns, 0, 0, 0, 2, 2, 0, 2)
    return launch(f"ggml-mul_mat_vec_id_{encoding}_f32_f32{variant}",
                  [data, vectors, result(expected), UNUSED, UNUSED, chosen], [6, 2], push,
                  constants={0: wave if "no_shmem" in variant else 32, 1: 2}, spills=True)


# ---- Dense linear algebra and convolutions ----

@suite.case()
def tiled_matrix_product(rng, wave):
    m, n, k = 70, 40, 48
    a, b = normal(rng, m, k, dtype=np.float16), normal(rng, n, k, dtype=np.float16)
    push = pack(m, n, k, k, k, m, a.size, b.size, m * n, 0, 1, k, 1, 1, 1, 1)
    return launch("ggml-matmul_f16", [a, b, result(b.astype(float) @ a.T, tolerance=HALF)], [2],
                  push,
                  constants={0: 128}, spills=True)


@suite.case()
def triangular_solve(rng, wave):
    a, b = np.tril(normal(rng, 24, 24)) / 4 + 2 * np.eye(24, dtype=np.float32), normal(rng, 24, 10)
    return launch("ggml-solve_tri_f32", [a, b, result(np.linalg.solve(a.astype(float), b))], [1],
                  binary_push(a, b, b),
                  constants={1: 24, 2: 10, 3: 16, 4: 32}, spills=True)


def windows(images, fill):
    """The 3 x 3 windows, two apart, of images with a border of one."""
    padded = np.pad(images, ((0, 0), (1, 1), (1, 1)), constant_values=fill)
    return sliding_window_view(padded, (3, 3), (1, 2))[:, ::2, ::2]


@suite.case(mode=["max", "average"])
def pooling(rng, wave, mode):
    images = normal(rng, 3, 11, 14)
    fill, pool = (-np.inf, np.max) if mode == "max" else (0, np.mean)
    pooled = pool(windows(images, fill), (3, 4))
    return launch("ggml-pool2d_f32", [images, result(pooled)], [1],
                  pack(14, 11, 7, 6, 3, pooled.size, int(mode != "max"), 3, 3, 2, 2, 1, 1))


@suite.case()
def convolution(rng, wave):
    filters, images = normal(rng, 10, 3, 3, 3), normal(rng, 3, 11, 14)
    expected = np.einsum("fcyx,chwyx->fhw", filters.astype(float), windows(images, 0)).copy()
    push = pack(10, 3, 1, 14, 11, 7, 6, *strides(filters)[1:], *strides(images)[1:],
                *strides(expected)[1:], *divisor(7), *divisor(7 * 6))
    shape = {0: 64, 1: 32, 3: 64, 5: 0, 7: 2, 8: 2, 9: 1, 10: 1, 13: 3, 14: 3}
    return launch("ggml-conv2d_f32", [filters, images, result(expected)], [1], push,
                  constants=shape, spills=True)


@suite.case()
def image_to_columns_by_address(rng, wave):
    images = normal(rng, 5, 7, 8)
    push = pack(0, 0, images.size, 56, 5, 8, 7, 4, 4, 3, 3, 4, 45, 2, 2, 1, 1, 1, 1, 5)
    case = launch("ggml-im2col_f32_bda", [images], [1, 4, 2], push)
    case.buffers["0"] = output(windows(images, 0).transpose(1, 2, 0, 3, 4))
    return case


@suite.case()
def rwkv_recurrence(rng, wave):
    tokens = 3
    key, value, receptance = normal(rng, 3, tokens, 64)
    bonus, initial = normal(rng, 64), normal(rng, 64, 64)
    decay = rng.random((tokens, 64), np.float32)
    state, outputs = initial.astype(float), []
    for t in range(tokens):
        outer = np.outer(key[t], value[t])
        outputs.append(receptance[t] @ (bonus[:, None] * outer + state))
        state = state * decay[t][:, None] + outer
    return launch("ggml-rwkv_wkv6_f32", [key, value, receptance, bonus, decay, initial,
                                         result(np.vstack([*outputs, state]))],
                  [1], pack(1, tokens, 64, 1), spills=True)


# ---- The samples, as three front ends compile them ----

FRONT_ENDS = ["glsl", "hlsl", "slang"]


@suite.case(front_end=FRONT_ENDS)
def n_body(rng, wave, front_end):
    step, gravity, power, softening = 0.25, 0.02, 0.75, 0.05
    particles = rng.uniform(0.1, 1, (256, 2, 4)).astype(np.float32)
    offsets = particles[None, :, 0, :3].astype(float) - particles[:, None, 0, :3]
    pulls = gravity * particles[:, 0, 3] / ((offsets ** 2).sum(2) + softening) ** power
    expected = particles.astype(float)
    expected[:, 1, :3] += step * (offsets * pulls[..., None]).sum(1)
    expected[:, 1, 3] = (expected[:, 1, 3] + 0.1 * step) % 1
    parameters = np.frombuffer(pack(step, 256, gravity, power, softening, 0, 0, 0), np.uint8)
    return launch(f"samples-{front_end}_computenbody_particle_calculate_comp",
                  [updated(particles, expected), parameters], [1])


@suite.case()
def fibonacci(rng, wave):
    numbers, sequence = rng.integers(45, size=32, dtype=np.uint32), [0, 1]
    while len(sequence) < 45:
        sequence.append(sum(sequence[-2:]))
    return launch("samples-hlsl_computeheadless_headless_comp",
                  [Buffer(numbers, np.uint32(sequence)[numbers]), UNUSED], [40])
