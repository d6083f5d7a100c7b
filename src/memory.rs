//! Asking for memory in ways that can be refused, where the usual ones would end the process.

use crate::error::{Error, Result};

/// Less than this is not worth asking about.
const PLENTY: u64 = 1 << 26;

/// Refuses work that would use more memory than the machine, or this container, has.
///
/// Linux grants several allocations that only fit one at a time, and kills whoever uses them all.
pub fn afford(work: &str, bytes: u64) -> Result<()> {
    let granted = || {
        let mut probe = Vec::<u8>::new();
        let granted = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve(bytes).is_ok());
        std::hint::black_box(probe);
        granted
    };
    if bytes < PLENTY || (granted() && container_limit().is_none_or(|most| bytes <= most)) {
        return Ok(());
    }
    Err(refusal(work, bytes))
}

fn container_limit() -> Option<u64> {
    ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"]
        .into_iter()
        .find_map(|path| std::fs::read_to_string(path).ok()?.trim().parse().ok())
}

/// Fills a vector, with an error in place of an abort when memory runs out.
pub fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len)?;
    items.resize(len, value);
    Ok(items)
}

/// Makes room for `more` items, with an error in place of an abort when memory runs out.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    let bytes = more.saturating_mul(size_of::<T>()) as u64;
    afford("this call", bytes)?;
    items.try_reserve(more).map_err(|_| refusal("this call", bytes))
}

fn refusal(work: &str, bytes: u64) -> Error {
    Error::TooLarge(format!("cannot allocate the {} MiB that {work} needs", bytes >> 20))
}
