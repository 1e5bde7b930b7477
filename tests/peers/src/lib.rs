//! One module for each peer. peers.h declares what they export.

// Re-exporting the crate keeps its C library in the archive; callers declare what they use of it.
#[cfg(feature = "benchmarks")]
pub use blst;

mod crrl;
mod mcl;
#[cfg(feature = "benchmarks")]
mod opaque_ke;
#[cfg(feature = "benchmarks")]
mod secp256k1;
