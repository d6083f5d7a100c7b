//! Choosing machine code at run time, so that one portable build is fast everywhere.

use fearless_simd::Level;

/// Runs scalar bitboard code with `popcnt` and the BMI shifts, where the processor has them.
///
/// Mark `work` and all that it calls `#[inline(always)]`. This stops short of AVX-512 on purpose:
/// the compiler would turn short loops over seats into slow gathers and scatters.
#[inline(always)]
pub fn with_bit_instructions<T>(level: Level, work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = level.as_avx2() {
        return fearless_simd::Simd::vectorize(avx2, work);
    }
    let _ = level;
    work()
}
