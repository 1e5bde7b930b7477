use crrl::field::GF25519;

#[no_mangle]
pub extern "C" fn peer_crrl_legendre_25519(x: &[u64; 4]) -> i32 {
    GF25519::from_w64le(x[0], x[1], x[2], x[3]).legendre()
}
