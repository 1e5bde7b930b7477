"""Curve9767's constants and the generator's comb table, from the curve's definition."""

P = 9767
DEGREE = 19
ORDER = 0x0E204B002E7BDF539F8B2E0ED634742D33527E75417BE49BFB31F1A665275E71
FOLDER = "core/src/curve9767"
# These follow core/src/curve9767/comb_layout.h, for its largest table.
TEETH, SPACING, BLOCKS = 6, 42, 6

Element = list[int]
Point = tuple[Element, Element]


def monomial(coefficient: int, degree: int) -> Element:
    return [coefficient % P if i == degree else 0 for i in range(DEGREE)]


def combine(*terms: tuple[int, Element]) -> Element:
    return [sum(k * a[i] for k, a in terms) % P for i in range(DEGREE)]


def mul(a: Element, b: Element) -> Element:
    shifted = [2 * c for c in b] + b  # z^19 = 2
    return [sum(map(int.__mul__, a, shifted[DEGREE + k : k : -1])) % P for k in range(DEGREE)]


def frobenius_factors(j: int) -> Element:
    return [pow(2, (P - 1) // DEGREE * i * j, P) for i in range(DEGREE)]


CONJUGATIONS = [frobenius_factors(j) for j in range(1, DEGREE)]
ONE = monomial(1, 0)
GENERATOR = (monomial(0, 0), monomial(32, 14))


def invert(a: Element) -> Element:
    """The product of the other conjugates, over the norm."""
    others = ONE
    for factors in CONJUGATIONS:
        others = mul(others, list(map(int.__mul__, a, factors)))
    return combine((pow(mul(a, others)[0], -1, P), others))


def add(p: Point, q: Point) -> Point:
    """For points that are not opposite."""
    (x1, y1), (x2, y2) = p, q
    if p == q:
        rise, run = combine((3, mul(x1, x1)), (-3, ONE)), combine((2, y1))
    else:
        rise, run = combine((1, y2), (-1, y1)), combine((1, x2), (-1, x1))
    slope = mul(rise, invert(run))
    x3 = combine((1, mul(slope, slope)), (-1, x1), (-1, x2))
    return x3, combine((1, mul(slope, combine((1, x1), (-1, x3)))), (-1, y1))


def negate(p: Point) -> Point:
    return p[0], combine((-1, p[1]))


def powers_of_generator() -> list[Point]:
    """2^i G for every bit of the order, which is checked on the way."""
    assert mul(GENERATOR[1], GENERATOR[1]) == monomial(2048, 9)
    powers, total = [GENERATOR], negate(GENERATOR)
    for i in range(1, ORDER.bit_length()):
        powers.append(add(powers[-1], powers[-1]))
        if ORDER >> i & 1:
            total = add(total, powers[-1])
    assert total == negate(powers[1])  # (r - 2) G = -2G
    return powers


def comb_block(bases: list[Point]) -> list[Point]:
    entries = [bases[-1]]
    for base in reversed(bases[:-1]):
        entries = [add(entry, term) for entry in entries for term in (negate(base), base)]
    return entries


def numbers(values: list[int]) -> str:
    return "{" + ", ".join(map(str, values)) + "}"


def stored(a: Element) -> str:
    return "{" + numbers([((c << 32) - 1) % P + 1 for c in [*a, 0]]) + "}"


def limbs(value: int) -> str:
    words = (f"LIMB64(0x{value >> shift & (1 << 64) - 1:016X})" for shift in range(0, 256, 64))
    return "{" + ", ".join(words) + "}"


def field_constants() -> str:
    elements = {"fe_zero": monomial(0, 0), "fe_one": ONE}
    elements |= {f"frobenius_{j}": frobenius_factors(j) for j in (1, 2, 4, 8, 9)}
    return '#include "curve9767/packed.h"\n\n' + "".join(
        f"const packed_fe curvet_curve9767_{name} = {stored(a)};\n" for name, a in elements.items()
    )


def radix_table() -> str:
    rows = ([(1 << 12 * j) // P**i % P for i in range(DEGREE)] + [0] for j in range(32))
    return (
        "#include <stdint.h>\n\n/* Row j has the 19 lowest base-p digits of 2^(12 j). */\n"
        f"static const uint16_t RADIX_DIGITS[32][20] = {{{', '.join(map(numbers, rows))}}};\n"
    )


def scalar_constants() -> str:
    assert (1 << 252) - (1 << 249) < ORDER < 1 << 252  # the proof in comb_layout.h rests on this
    return f"""#include "curve9767/scalar.h"

const limb curvet_curve9767_order[SCALAR_LIMBS] = {limbs(ORDER)};

/* -1 / r mod 2^64 */
#define ORDER_FACTOR 0x{-pow(ORDER, -1, 1 << 64) % (1 << 64):016X}

/* 2^256, 2^512 and 2^252 - 1, modulo r. */
static const limb TWO_TO_256[SCALAR_LIMBS] = {limbs((1 << 256) % ORDER)};
static const limb TWO_TO_512[SCALAR_LIMBS] = {limbs((1 << 512) % ORDER)};
static const limb ALL_SIGNS[SCALAR_LIMBS] = {limbs(((1 << 252) - 1) % ORDER)};
"""


def generator_table() -> str:
    powers = powers_of_generator()
    text = '#include "curve9767/comb_layout.h"\n\n/* clang-format off */\n'
    text += "const comb_table curvet_curve9767_generator_table = {{\n"
    for block in range(BLOCKS):
        first = block * SPACING // BLOCKS
        text += f"#if CURVET_CURVE9767_TABLE_BLOCKS * {block} % {BLOCKS} == 0\n"
        text += f"{{ /* for 2^{first} G */\n"
        for x, y in comb_block(powers[first::SPACING][:TEETH]):
            text += f"{{{stored(x)},\n {stored(y)}}},\n".replace(", ", ",")
        text += "},\n#endif\n"
    return text + "}};\n/* clang-format on */\n"


def generate() -> dict[str, str]:
    return {
        f"{FOLDER}/field_constants.c": field_constants(),
        f"{FOLDER}/radix_table.h": radix_table(),
        f"{FOLDER}/scalar_constants.h": scalar_constants(),
        f"{FOLDER}/generator_table.c": generator_table(),
    }
