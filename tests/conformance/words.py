"""A module as a list of instructions, each an array of words."""
import numpy as np

from carve import instructions

OP_UNDEF, OP_CAPABILITY, OP_VARIABLE, OP_LOAD, OP_STORE, OP_ACCESS_CHAIN = 1, 17, 59, 61, 62, 65
OP_DECORATE, OP_SPARSE_FETCH = 71, 313
OUTPUT, FUNCTION = 3, 7  # storage classes
BUILT_IN, LOCATION = 11, 30  # decorations


def words_of(module):
    code = module.read_bytes()
    return [np.frombuffer(code[start:end], np.uint32) for _, start, end in instructions(code)]


def opcode(instruction):
    return instruction[0] & 0xffff
