//! AWS-LC, through the bindings under aws-lc-rs, and dalek. fastest.h declares what this exports.

use std::slice;

use aws_lc_sys as aws_lc;
use ed25519_dalek::{Signature, Verifier, VerifyingKey};

#[no_mangle]
pub unsafe extern "C" fn peer_aws_lc_ed25519_sign(
    signature: &mut [u8; 64],
    key: &[u8; 64],
    message: *const u8,
    size: usize,
) -> bool {
    aws_lc::ED25519_sign(signature.as_mut_ptr(), message, size, key.as_ptr()) == 1
}

#[no_mangle]
pub unsafe extern "C" fn peer_aws_lc_ed25519_verify(
    signature: &[u8; 64],
    public_key: &[u8; 32],
    message: *const u8,
    size: usize,
) -> bool {
    aws_lc::ED25519_verify(message, size, signature.as_ptr(), public_key.as_ptr()) == 1
}

#[no_mangle]
pub extern "C" fn peer_aws_lc_x25519(
    secret: &mut [u8; 32],
    key: &[u8; 32],
    point: &[u8; 32],
) -> bool {
    // SAFETY: the references cover what the function reads and writes.
    unsafe { aws_lc::X25519(secret.as_mut_ptr(), key.as_ptr(), point.as_ptr()) == 1 }
}

#[no_mangle]
pub extern "C" fn peer_aws_lc_p256_key() -> *const aws_lc::EC_KEY {
    // SAFETY: the key is checked before its one use.
    unsafe {
        let key = aws_lc::EC_KEY_new_by_curve_name(aws_lc::NID_X9_62_prime256v1);
        assert!(!key.is_null() && aws_lc::EC_KEY_generate_key(key) == 1);
        key
    }
}

#[no_mangle]
pub unsafe extern "C" fn peer_aws_lc_p256_sign(
    signature: &mut [u8; 72],
    key: *const aws_lc::EC_KEY,
    message: *const u8,
    size: usize,
) -> bool {
    let (mut digest, mut written) = ([0; 32], 0);
    aws_lc::SHA256(message, size, digest.as_mut_ptr());
    let out = signature.as_mut_ptr();
    aws_lc::ECDSA_sign(0, digest.as_ptr(), digest.len(), out, &mut written, key) == 1
}

#[no_mangle]
pub extern "C" fn peer_dalek_ed25519_parse(public_key: &[u8; 32]) -> Option<Box<VerifyingKey>> {
    VerifyingKey::from_bytes(public_key).ok().map(Box::new)
}

#[no_mangle]
pub unsafe extern "C" fn peer_dalek_ed25519_verify_parsed(
    signature: &[u8; 64],
    key: &VerifyingKey,
    message: *const u8,
    size: usize,
) -> bool {
    let message = slice::from_raw_parts(message, size);
    key.verify(message, &Signature::from_bytes(signature))
        .is_ok()
}

#[no_mangle]
pub unsafe extern "C" fn peer_dalek_ed25519_verify(
    signature: &[u8; 64],
    public_key: &[u8; 32],
    message: *const u8,
    size: usize,
) -> bool {
    VerifyingKey::from_bytes(public_key)
        .is_ok_and(|key| peer_dalek_ed25519_verify_parsed(signature, &key, message, size))
}
