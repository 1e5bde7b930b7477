"""The constants of secp256k1 and P-256, from SEC 2 and RFC 9380, sections 8.2 and 8.7."""

from dataclasses import dataclass
from itertools import pairwise

from generators.bls12_381 import braces, constant, map_constants, root
from generators.weierstrass import Curve, Element, limbs


def root_chain(p: int, runs: list[int]) -> list[tuple[int, int]]:
    """The chain_steps for (p - 3) / 4. They first make 2^k - 1 for each k of `runs`, the last of
    which leads the exponent, and then spell the rest with those."""
    steps = [(b - a, runs.index(b - a)) for a, b in pairwise(runs)]
    bits = f"{(p - 3) // 4:b}"[runs[-1] :]
    while bits:
        zeros = bits.index("1")
        run = max(k for k in runs if bits.startswith("1" * k, zeros))
        steps.append((zeros + run, runs.index(run)))
        bits = bits[zeros + run :]
    exponents = [1]
    for squarings, factor in steps:
        exponents.append((exponents[-1] << squarings) + exponents[factor])
    assert exponents[-1] == (p - 3) // 4
    return steps


@dataclass(frozen=True)
class Field:
    p: int
    r: int  # an element x is stored as x r

    def fe(self, x: Element) -> str:
        assert x.im == 0
        return "{" + limbs(x.re * self.r % self.p, 4) + "}"

    def element(self, comment: str, name: str, x: Element) -> str:
        return constant(comment, f"static const fe {name}", self.fe(x))

    def constants(self, sswu_z: Element, runs: list[int]) -> str:
        one = Element(self.p, 1)
        steps = braces(f"{{{s}, {factor}}}" for s, factor in root_chain(self.p, runs))
        return (
            '#include "weierstrass/field256.h"\n\n'
            + constant("", "static const limb PRIME[]", limbs(self.p, 4))
            + self.element("", "fe_one", one)
            + self.element("R^2 mod p, and 2^256 times that.", "R2", one * self.r)
            + self.element("", "R2_SHIFTED", one * self.r * 2**256)
            + self.element("For sswu_z.", "SQRT_MINUS_Z", root(-sswu_z))
            + constant("The exponent (p - 3) / 4.", "static const chain_step ROOT_CHAIN[]", steps)
        )


def secp256k1() -> str:
    field = Field(2**256 - 2**32 - 977, 1)
    one = Element(field.p, 1)
    curve, z = Curve(one * 0, one * 7), one * -11
    order = 2**256 - 0x14551231950B75FC4402DA1732FC9BEBF
    x = one * 0x79BE667EF9DCBBAC55A06295CE870B07029BFCDB2DCE28D959F2815B16F81798
    y = root(curve.y_squared(x))
    generator = x, -y if y.re % 2 else y
    assert curve.multiply(generator, order - 1) == (x, -generator[1])

    # Velu's image has a = 0 if 30 x^2 = -9a; the kernel is the root that is a point of order 3.
    a, b = one * 0x3F8731ABDD661ADCA08A5558F0F5D272E953D363CB6F0E5D405447C01A444533, one * 1771
    x0 = root(a * -9 / 30)
    kernel_xs = [k for k in (x0, -x0) if k**4 * 3 + a * k * k * 6 + b * k * 12 == a * a]
    return (
        field.constants(z, [1, 2, 3, 6, 9, 11, 22, 44, 88, 176, 220, 223])
        + constant("2^256 mod p.", "static const limb FOLD[]", limbs(2**256 - field.p, 1))
        + "\n"
        + constant("", "static const limb ORDER[]", limbs(order, 4))
        + constant("", "static const point GENERATOR", braces(map(field.fe, (*generator, one))))
        + field.element("", "curve_b", curve.b)
        + field.element("", "THREE_B", curve.b * 3)
        + field.element("BIP-324's choice.", "sqrt_minus_3", (one * -3) ** ((field.p + 1) // 4))
        + map_constants(Curve(a, b), curve, z, kernel_xs, 3, field.fe)
    )


def p256() -> str:
    field = Field(2**256 - 2**224 + 2**192 + 2**96 - 1, 2**256)
    one = Element(field.p, 1)
    b, z = one * 0x5AC635D8AA3A93E7B3EBBD55769886BC651D06B0CC53B0F63BCE3C3E27D2604B, one * -10
    return (
        field.constants(z, [1, 2, 4, 8, 16, 32])
        + field.element("The curve itself, and the Z of its map.", "sswu_a", one * -3)
        + field.element("", "sswu_b", b)
        + field.element("", "sswu_z", z)
    )


def generate() -> dict[str, str]:
    return {"core/src/secp256k1/constants.h": secp256k1(), "core/src/p256/constants.h": p256()}
