"""The constants of SHA-2 (FIPS 180-4, sections 4.2 and 5.3) and Keccak (FIPS 202, section 3.2)."""

from collections.abc import Iterable

PRIMES = [n for n in range(2, 410) if all(n % d for d in range(2, n))]


def root_fraction(n: int, degree: int, bits: int) -> int:
    """The first `bits` bits of the fractional part of a root of n."""
    scaled, root = n << (degree * bits), 0
    for bit in reversed(range(bits + 8)):
        if (root | 1 << bit) ** degree <= scaled:
            root |= 1 << bit
    return root % (1 << bits)


def keccak_round_constants() -> list[int]:
    constants, register = [], 1
    for _ in range(24):
        constant = 0
        for j in range(7):
            constant |= (register & 1) << (2**j - 1)
            register = register << 1 ^ (0x171 if register & 0x80 else 0)
        constants.append(constant)
    return constants


def keccak_rotations() -> list[int]:
    rotations, x, y = [0] * 25, 1, 0
    for t in range(24):
        rotations[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return rotations


def every_other_bit(lane: int) -> int:
    return sum((lane >> 2 * i & 1) << i for i in range(32))


def array(name: str, bits: int, values: Iterable[int]) -> str:
    items = [f"0x{value:0{bits // 4}x}," for value in values]
    return f"static const uint{bits}_t {name}[{len(items)}] = {{{' '.join(items)}}};\n"


def header(name: str, *arrays: str) -> str:
    guard = f"CURVET_HASH_{name}_CONSTANTS_H"
    return "\n".join(
        [f"#ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n", *arrays, "#endif\n"]
    )


def keccak_assembly() -> str:
    lines = [
        "/* Sets `rho` to the rotation of lane x + 5 y. */",
        ".macro set_rho lane",
        "  .set index, 0",
        f"  .irp bits, {', '.join(map(str, keccak_rotations()))}",
        "    .if index == \\lane",
        "      .set rho, \\bits",
        "    .endif",
        "    .set index, index + 1",
        "  .endr",
        ".endm",
    ]
    lines += ["", "/* The even bits, then the odd bits, of each round's constant. */"]
    lines += [".macro round_constants"]
    lines += [
        f"  .word 0x{every_other_bit(c):08x}, 0x{every_other_bit(c >> 1):08x}"
        for c in keccak_round_constants()
    ]
    return "\n".join([*lines, ".endm\n"])


def generate() -> dict[str, str]:
    return {
        "core/src/hash/sha2_constants.h": header(
            "SHA2",
            array("SHA256_IV", 32, (root_fraction(p, 2, 32) for p in PRIMES[:8])),
            array("SHA384_IV", 64, (root_fraction(p, 2, 64) for p in PRIMES[8:16])),
            array("SHA512_IV", 64, (root_fraction(p, 2, 64) for p in PRIMES[:8])),
            array("SHA256_K", 32, (root_fraction(p, 3, 32) for p in PRIMES[:64])),
            array("SHA512_K", 64, (root_fraction(p, 3, 64) for p in PRIMES[:80])),
        ),
        "core/src/hash/keccak_constants.h": header(
            "KECCAK",
            array("KECCAK_IOTA", 64, keccak_round_constants()),
            array("KECCAK_RHO", 8, keccak_rotations()),
        ),
        "core/src/hash/armv6m/keccak_constants.s": keccak_assembly(),
    }
