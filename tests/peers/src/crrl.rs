use crrl::field::GF25519;
use crrl::gls254::{Point, Scalar};

#[no_mangle]
pub extern "C" fn peer_crrl_legendre_25519(x: &[u64; 4]) -> i32 {
    GF25519::from_w64le(x[0], x[1], x[2], x[3]).legendre()
}

/// Leaves `product` alone and returns false if `point` does not decode.
#[no_mangle]
pub extern "C" fn peer_crrl_gls254_mul(
    product: &mut [u8; 32],
    point: Option<&[u8; 32]>,
    scalar: &[u8; 32],
) -> bool {
    let scalar = Scalar::decode_reduce(scalar);
    let result = match point {
        None => Some(Point::mulgen(&scalar)),
        Some(bytes) => Point::decode(bytes).map(|base| base * scalar),
    };
    result.inspect(|point| *product = point.encode()).is_some()
}
