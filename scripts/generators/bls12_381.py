"""The constants of BLS12-381, from its seed z and the isogenous curves of RFC 9380, section 8.8."""

from collections.abc import Callable, Iterable

from generators.weierstrass import Curve, Element, Point, isogeny, limbs, sliding_windows

Z = -0xD201000000010000
ORDER = Z**4 - Z**2 + 1
H1 = (Z - 1) ** 2 // 3
H2 = (Z**8 - 4 * Z**7 + 5 * Z**6 - 4 * Z**4 + 6 * Z**3 - 4 * Z**2 - 4 * Z + 13) // 9
P = H1 * ORDER + Z
R = 2**384

ONE = Element(P, 1)
XI = ONE.of(1, 1)
E1, E2 = Curve(ONE * 0, ONE * 4), Curve(ONE * 0, XI * 4)

A1 = (
    "00144698A3B8E9433D693A02C96D4982B0EA985383EE66A8"  # in two halves
    "D8E8981AEFD881AC98936F8DA0E0F97F5CF428082D584C1D"
)
B1 = (
    "12E2908D11688030018B12E8753EEE3B2016C1F0F24F4070"  # in two halves
    "A0B9C14FCEF35EF55A23215A316CEAA5D1CC48E98E172BE0"
)
SSWU_E1 = Curve(ONE * int(A1, 16), ONE * int(B1, 16))
SSWU_E2 = Curve(ONE.of(0, 240), XI * 1012)
SSWU_Z1, SSWU_Z2 = ONE * 11, -ONE.of(2, 1)

Format = Callable[[Element], str]


def fp(x: Element) -> str:
    assert x.im == 0
    return "{" + limbs(x.re * R % P, 6) + "}"


def fp2(x: Element) -> str:
    return braces([fp(x.of(x.re)), fp(x.of(x.im))])


def braces(items: Iterable[str]) -> str:
    return "{" + ", ".join(items) + "}"


def constant(comment: str, declaration: str, value: str) -> str:
    return (f"\n/* {comment} */\n" if comment else "") + f"{declaration} = {value};\n"


def root(x: Element) -> Element:
    result = x.sqrt()
    assert result is not None
    return result


def field_constants() -> str:
    text = '#include "bls12_381/fp2.h"\n\n'
    for name, value in (("p", P), ("2p", 2 * P), ("3p", 3 * P), ("minus_p", R - P)):
        text += constant("", f"const fp fp_{name}", "{" + limbs(value, 6) + "}")
    text += constant("", "const uint64_t fp_montgomery_factor", f"0x{pow(-P, -1, 2**64):016X}")
    text += constant("", "const fp fp_one", fp(ONE))
    return text + constant("", "const fp2 fp2_one", fp2(ONE))


def digit_constants() -> str:
    digits = (f"0x{P >> 30 * i & 2**30 - 1:08X}" for i in range(13))
    return constant(
        "p in base 2^30, and -1 / p in that base.",
        "static const uint32_t P_DIGITS[]",
        braces(digits),
    ) + constant("", "static const uint32_t DIGIT_FACTOR", f"0x{pow(-P, -1, 2**30):08X}")


def fp_constants() -> str:
    steps = sliding_windows((P - 3) // 4, 5)
    return (
        constant("R^2 mod p, and 2^256 times that.", "static const fp R2", fp(ONE * R))
        + constant("", "static const fp R2_SHIFTED", fp(ONE * R * 2**256))
        + constant("For the Z of G1's map.", "static const fp SQRT_MINUS_Z", fp(root(-SSWU_Z1)))
        + constant(
            "(p - 3) / 4 in sliding windows: square so many times, then multiply by an odd power.",
            "static const struct { uint8_t squarings, power; } ROOT_CHAIN[]",
            braces(f"{{{squarings}, {power}}}" for squarings, power in steps),
        )
    )


def fp2_constants() -> str:
    return constant(
        "The Z of G2's map, and a root of minus its norm.", "static const fp2 Z", fp2(SSWU_Z2)
    ) + constant("", "static const fp SQRT_MINUS_NORM_Z", fp(root(-SSWU_Z2.norm())))


def fp12_constants() -> str:
    powers = (fp2(XI ** (i * (P - 1) // 6)) for i in range(1, 6))
    return constant("w^(i (p - 1)), for i in 1..5.", "static const fp2 FROBENIUS[]", braces(powers))


def scalar_constants() -> str:
    return (
        constant("r, and the first two powers of 2^256 modulo r.", *scalar("ORDER", ORDER))
        + constant("", *scalar("R1", 2**256 % ORDER))
        + constant("", *scalar("R2", 2**512 % ORDER))
    )


def scalar(name: str, value: int) -> tuple[str, str]:
    return f"static const limb {name}[]", limbs(value, 4)


def generator(curve: Curve, cofactor: int) -> Point:
    """Zcash's choice: the cofactor times the first point that this does not send to infinity."""
    return curve.multiply(curve.first_point(in_base_field=curve == E1), cofactor)


def beta(curve: Curve, point: Point) -> Element:
    """The cube root of 1 for which z^2 (x, y) = (beta x, -y) in the subgroup."""
    x, y = curve.multiply(point, Z * Z)
    assert y == -point[1] and (x / point[0]) ** 3 == ONE
    return x / point[0]


def group_constants(name: str, curve: Curve, point: Point, fe: Format) -> str:
    return (
        constant("", f"const {name} {name}_generator", braces(map(fe, (*point, ONE))))
        + constant("", "static const fe curve_b", fe(curve.b))
        + constant("", "static const fe sqrt_minus_3", fe(root(ONE * -3)))
        + constant("z^2 (x, y) = (beta x, -y).", "static const fp BETA", fp(beta(curve, point)))
    )


def map_constants(
    source: Curve, target: Curve, z: Element, kernel_xs: list[Element], scale: int, fe: Format
) -> str:
    text = "\n"
    for name, value in (("a", source.a), ("b", source.b), ("z", z)):
        text += constant("", f"static const fe sswu_{name}", fe(value))
    text += f"\n#define ISOGENY_KERNEL_DEGREE {len(kernel_xs)}\n"
    polynomials = isogeny(source, target, kernel_xs, scale)
    for name, f in zip(("kernel", "x", "y"), polynomials, strict=True):
        text += constant("", f"static const fe isogeny_{name}[]", braces(map(fe, reversed(f))))
    return text


def g1_constants() -> str:
    # The isogenous curve has one subgroup of order 11 over Fp, inside a cyclic one of order 121.
    point = SSWU_E1.multiply(SSWU_E1.first_point(in_base_field=True), H1 * ORDER // 11)
    kernel_xs = [SSWU_E1.multiply(point, k)[0] for k in range(1, 6)]
    return group_constants("g1", E1, generator(E1, H1), fp) + map_constants(
        SSWU_E1, E1, SSWU_Z1, kernel_xs, 11, fp
    )


def g2_constants() -> str:
    # Velu's image has a = 0 if 30 x^2 = -9a; the kernel is the root that is a point of order 3.
    a, b = SSWU_E2.a, SSWU_E2.b
    x0 = root(a * -9 / 30)
    kernel_xs = [x for x in (x0, -x0) if x**4 * 3 + a * x * x * 6 + b * x * 12 == a * a]
    return (
        group_constants("g2", E2, generator(E2, H2), fp2)
        + constant(
            "psi(x, y) = (PSI_X conj(x), PSI_Y conj(y)).",
            "static const fe PSI_X",
            fp2(XI ** ((1 - P) // 3)),
        )
        + constant("", "static const fe PSI_Y", fp2(XI ** ((1 - P) // 2)))
        + map_constants(SSWU_E2, E2, SSWU_Z2, kernel_xs, -3, fp2)
    )


def generator_lines() -> str:
    q = t = E2.multiply(generator(E2, H2), -pow(1 - Z, -1, ORDER) % ORDER)
    lines = []
    for bit in f"{-Z:b}"[1:]:
        for adding in range(1 + int(bit)):
            other = q if adding else t
            slope = E2.slope(t, other)
            lines.append(braces([fp2(slope * t[0] - t[1]), fp2(slope)]))
            t = E2.add(t, other)
    return '#include "bls12_381/pairing.h"\n\n' + constant(
        "", "const miller_line generator_lines[MILLER_LINES]", braces(lines)
    )


def generate() -> dict[str, str]:
    files = {
        "field.c": field_constants(),
        "digits.h": digit_constants(),
        "fp.h": fp_constants(),
        "fp2.h": fp2_constants(),
        "fp12.h": fp12_constants(),
        "scalar.h": scalar_constants(),
        "g1.h": g1_constants(),
        "g2.h": g2_constants(),
        "generator_lines.c": generator_lines(),
    }
    return {f"core/src/bls12_381/constants/{name}": text for name, text in files.items()}
