use secp256k1_sys as sys;

#[no_mangle]
pub extern "C" fn peer_secp256k1_ellswift_decode(
    point: &mut sys::PublicKey,
    bytes: &[u8; 64],
) -> bool {
    // SAFETY: the references cover what the function reads and writes.
    unsafe {
        sys::secp256k1_ellswift_decode(
            sys::secp256k1_context_static,
            (point as *mut sys::PublicKey).cast(),
            bytes.as_ptr(),
        ) == 1
    }
}

#[no_mangle]
pub extern "C" fn peer_secp256k1_ellswift_encode(
    bytes: &mut [u8; 64],
    point: &sys::PublicKey,
    random: &[u8; 32],
) -> bool {
    // SAFETY: the references cover what the function reads and writes.
    unsafe {
        sys::secp256k1_ellswift_encode(
            sys::secp256k1_context_static,
            bytes.as_mut_ptr(),
            point,
            random.as_ptr(),
        ) == 1
    }
}
