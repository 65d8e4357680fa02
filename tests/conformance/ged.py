"""Writes what Intel's decoder, GED, finds in Haswell code in the syntax of our own listings."""
import re

ROW_ADDRESSES = "3"  # as a vertical stride
SIZES = {"ub": 1, "b": 1, "uw": 2, "w": 2, "ud": 4, "d": 4, "f": 4}
REGISTERS = {0: "null", 1: "a", 2: "acc", 3: "f", 4: "ce", 7: "sr", 8: "cr", 9: "n", 10: "ip",
             11: "tdr", 12: "tm"}
CONDITIONS = {"z": "eq", "nz": "ne", "g": "gt", "ge": "ge", "l": "lt", "le": "le", "o": "ov",
              "u": "un"}
FUNCTIONS = {"SQRT": "sqt", "RSQ": "rsqt", "INT DIV BOTH": "idiv", "INT DIV QUOTIENT": "iqot",
             "INT DIV REMAINDER": "irem"}
UNITS = {"NULL": "null", "SAMPLER": "smpl", "GATEWAY": "gtwy", "DP_SAMPLER": "dc2", "DP_RC": "rc",
         "URB": "urb", "SPAWNER": "ts", "VME": "vme", "DP_CC": "dcro", "DP_DC0": "dc0",
         "PI": "pixi", "DP_DC1": "dc1"}


class Fields(dict):
    """GED shows a field that is off as 0, or leaves it out."""

    def __init__(self, line):
        super().__init__(re.findall(r"(\w+)=(.*?)(?= \w+=|$)", line))
        self.name = line.split()[1]

    def text(self, name):
        return "" if self.get(name, "0") == "0" else self[name]

    def number(self, name):
        return int(self[name])


def register(fields, operand):
    number = fields.number(f"{operand}RegNum")
    if fields[f"{operand}RegFile"] == "GRF":
        return f"r{number}"
    name = REGISTERS[number // 16]
    return name if name in ("null", "ce", "ip") else f"{name}{number % 16}"


def place(fields, operand, size):
    if fields[f"{operand}AddrMode"] == "Indirect":
        offset = fields.number(f"{operand}AddrImm")
        return f"r[a0.{fields[f'{operand}AddrSubRegNum']}{f',{offset}' if offset else ''}]"
    name, element = register(fields, operand), fields.number(f"{operand}SubRegNum") // size
    return f"{name}.{element}" if element or name[-1].isdigit() else name


def immediate(value, kind):
    bits = 8 * SIZES.get(kind, 4)
    value %= 1 << bits
    return str(value - (value >> bits - 1 << bits)) if kind in ("w", "d") else f"0x{value:X}"


def region(fields, operand):
    if fields.text(f"{operand}RepCtrl"):
        return "<0>"
    vertical = fields[f"{operand}VertStride"]
    if fields["AccessMode"] == "Align16":
        swizzle = fields.number(f"{operand}ChanSel")
        return f"<{vertical}>." + "".join("xyzw"[swizzle >> 2 * i & 3] for i in range(4))
    row = f"{fields[f'{operand}Width']},{fields[f'{operand}HorzStride']}"
    return f"<{row}>" if vertical == ROW_ADDRESSES else f"<{vertical};{row}>"


def source(fields, operand):
    kind = fields.get("SrcDataType") or fields[f"{operand}DataType"]
    if fields[f"{operand}RegFile"] == "IMM":
        return f"{immediate(fields.number('Imm'), kind)}:{kind}"
    return (f"{fields.text(f'{operand}SrcMod')}{place(fields, operand, SIZES[kind])}"
            f"{region(fields, operand)}:{kind}")


def write_mask(fields):
    return f".{fields['DstChanEn']}" if fields["AccessMode"] == "Align16" else ""


def flag(fields):
    return f"f{fields['FlagRegNum']}.{fields['FlagSubRegNum']}"


def operands(fields):
    if "JIP" in fields:
        return [str(8 * fields.number(name)) for name in ("JIP", "UIP") if name in fields]
    if "SFID" in fields:
        is_direct = fields["DescRegFile"] == "IMM"
        return [register(fields, "Dst") + write_mask(fields), register(fields, "Src0"),
                f"0x{fields.number('MsgDesc'):08X}" if is_direct else "a0.0"]
    kind, condition = fields["DstDataType"], fields.text("CondModifier")
    return [f"({CONDITIONS[condition]}){flag(fields)}" if condition else "",
            "(sat)" * bool(fields.text("Saturate")) + place(fields, "Dst", SIZES[kind])
            + (write_mask(fields) or f"<{fields['DstHorzStride']}>") + f":{kind}",
            *(source(fields, f"Src{i}") for i in range(fields.number("NumOfSourceOperands")))]


def predicate(fields):
    control = fields.text("PredCtrl")
    parts = ["W"] * bool(fields.text("MaskCtrl"))
    if control:
        parts.append("~" * (fields["PredInv"] == "-") + flag(fields)
                     + f".{control}" * (control != "1"))
    return f"({'&'.join(parts)})" if parts else ""


def options(fields):
    found = re.findall(r"\w+", " ".join(map(fields.text, (
        "AccWrCtrl", "ThreadCtrl", "DebugCtrl", "EOT", "DepCtrl"))))
    found += ["Align16"] * (fields.get("AccessMode") == "Align16")
    found += ["Compacted"] * ("ControlIndex" in fields)
    return f"{{{','.join(sorted(found))}}}" if found else ""


def listing_line(line):
    """From a line of `peer-intel fields hsw`."""
    fields = Fields(line)
    parts = [fields.name]
    if "MathFC" in fields:
        parts = [f"math.{FUNCTIONS.get(fields['MathFC'], fields['MathFC'].lower())}"]
    if "SFID" in fields:
        parts = [f"{fields.name}.{UNITS[fields['SFID']]}"]
    if fields.name != "nop":
        parts += [f"({fields['ExecSize']}|{fields['ChannelOffset']})", *operands(fields)]
    return " ".join(filter(None, [predicate(fields), *parts, options(fields)]))
