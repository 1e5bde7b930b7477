"""Slow, plain arithmetic on short Weierstrass curves, for the generators of their constants."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import zip_longest
from math import prod


@dataclass(frozen=True)
class Element:
    """re + im u modulo a prime p = 3 mod 4, with u^2 = -1. With im = 0 it is an element of Fp."""

    p: int
    re: int
    im: int = 0

    def of(self, re: int, im: int = 0) -> Element:
        return Element(self.p, re % self.p, im % self.p)

    def lift(self, other: Element | int) -> Element:
        return self.of(other) if isinstance(other, int) else other

    def __bool__(self) -> bool:
        return bool(self.re or self.im)

    def __add__(self, other: Element | int) -> Element:
        b = self.lift(other)
        return self.of(self.re + b.re, self.im + b.im)

    def __neg__(self) -> Element:
        return self.of(-self.re, -self.im)

    def __sub__(self, other: Element | int) -> Element:
        return self + -other

    def __mul__(self, other: Element | int) -> Element:
        b = self.lift(other)
        return self.of(self.re * b.re - self.im * b.im, self.re * b.im + self.im * b.re)

    def __truediv__(self, other: Element | int) -> Element:
        b = self.lift(other)
        return self * b.conjugate() * pow(b.norm().re, -1, self.p)

    def __pow__(self, exponent: int) -> Element:
        result = self.of(1)
        for bit in f"{abs(exponent):b}":
            result = result * result * (self if bit == "1" else 1)
        return result if exponent >= 0 else self.of(1) / result

    def conjugate(self) -> Element:
        return self.of(self.re, -self.im)

    def norm(self) -> Element:
        return self * self.conjugate()

    def sqrt(self) -> Element | None:
        """The root in Fp2 that is the smaller as (im, re), if there is one."""
        power = self ** ((self.p - 3) // 4)
        alpha = power * power * self
        factor = (alpha + 1) ** ((self.p - 1) // 2) if alpha + 1 else self.of(0, 1)
        root = factor * power * self
        return min(root, -root, key=lambda x: (x.im, x.re)) if root * root == self else None


Point = tuple[Element, Element]
Polynomial = list[Element]  # lowest coefficient first


@dataclass(frozen=True)
class Curve:
    """y^2 = x^3 + ax + b. Points are affine, and never the identity."""

    a: Element
    b: Element

    def y_squared(self, x: Element) -> Element:
        return x**3 + self.a * x + self.b

    def first_point(self, in_base_field: bool, start: int = 1) -> Point:
        """The point with the least integer x from `start` up, and the smaller y."""
        x = self.a.of(start)
        while not (y := self.y_squared(x).sqrt()) or (in_base_field and y.im):
            x += 1
        return x, y

    def slope(self, p: Point, q: Point) -> Element:
        if p == q:
            return (p[0] * p[0] * 3 + self.a) / (p[1] * 2)
        return (q[1] - p[1]) / (q[0] - p[0])

    def add(self, p: Point, q: Point) -> Point:
        slope = self.slope(p, q)
        x = slope * slope - p[0] - q[0]
        return x, slope * (p[0] - x) - p[1]

    def multiply(self, p: Point, k: int) -> Point:
        result = p
        for bit in f"{k:b}"[1:]:
            result = self.add(result, result)
            if bit == "1":
                result = self.add(result, p)
        return result


def plus(f: Polynomial, g: Polynomial) -> Polynomial:
    return [a + b for a, b in zip_longest(f, g, fillvalue=f[0].of(0))]


def times(f: Polynomial, *others: Polynomial) -> Polynomial:
    for g in others:
        product = [f[0].of(0)] * (len(f) + len(g) - 1)
        for i, a in enumerate(f):
            for j, b in enumerate(g):
                product[i + j] += a * b
        f = product
    return f


def derivative(f: Polynomial) -> Polynomial:
    return [c * i for i, c in enumerate(f)][1:]


def isogeny(
    source: Curve, target: Curve, kernel_xs: list[Element], scale: int
) -> tuple[Polynomial, Polynomial, Polynomial]:
    """K, X and Y of core/src/weierstrass/isogeny.inc, by Velu's formulas.

    `kernel_xs` has one x for each pair of opposite points in the kernel. Velu's image is moved onto
    `target` by (x / scale^2, y / scale^3).
    """
    one = source.a.of(1)
    kernel = times([one], *([-x, one] for x in kernel_xs))
    numerator = times([one.of(0), one], kernel, kernel)
    a, b = source.a, source.b
    for x in kernel_xs:
        v, u = (x * x * 3 + source.a) * 2, source.y_squared(x) * 4
        rest = times([one], *([-other, one] for other in kernel_xs if other != x))
        numerator = plus(numerator, times([u - v * x, v], rest, rest))
        a, b = a - v * 5, b - (u + x * v) * 7
    assert Curve(a / scale**4, b / scale**6) == target
    y_numerator = plus(
        times(derivative(numerator), kernel), times([one * -2], numerator, derivative(kernel))
    )
    return kernel, times([one / scale**2], numerator), times([one / scale**3], y_numerator)


def sliding_windows(exponent: int, width: int) -> list[tuple[int, int]]:
    """Steps (s, odd) of `r = r^(2^s) a^odd` that take 1 to a^exponent; odd is 0 for no factor."""
    steps, bits = [], f"{exponent:b}"
    while "1" in bits:
        zeros = bits.index("1")
        window = bits[zeros : zeros + width].rstrip("0")
        steps.append((zeros + len(window), int(window, 2)))
        bits = bits[zeros + len(window) :]
    if bits:
        steps.append((len(bits), 0))
    shifts = [2**s for s, _ in steps]
    assert exponent == sum(odd * prod(shifts[i + 1 :]) for i, (_, odd) in enumerate(steps))
    return steps


def limbs(x: int, words: int) -> str:
    """An initialiser for an array of limbs of either width."""
    return "{" + ", ".join(f"LIMB64(0x{x >> 64 * i & 2**64 - 1:016X})" for i in range(words)) + "}"
