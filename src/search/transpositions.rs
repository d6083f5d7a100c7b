//! What alpha-beta remembers of positions that it has searched.

use crate::error::Result;
use crate::memory::filled;
use crate::rules::Move;

/// What a stored score says about the true one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    Exact,
    AtLeast,
    AtMost,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub hash: u64,
    pub best: Move,
    pub score: i16,
    pub depth: u8,
    pub bound: Bound,
}

/// A hash table in which a new entry replaces whatever was in its slot.
pub struct Transpositions(Vec<Entry>);

impl Transpositions {
    /// A table with about one slot for each of `positions`, up to 64 MiB.
    pub fn new(positions: usize) -> Result<Self> {
        let blank = Entry { hash: 0, best: Move::Pass, score: 0, depth: 0, bound: Bound::Exact };
        filled(blank, positions.clamp(64, 1 << 22).next_power_of_two()).map(Self)
    }

    pub fn get(&self, hash: u64) -> Option<Entry> {
        Some(self.0[self.slot(hash)]).filter(|entry| entry.hash == hash)
    }

    pub fn put(&mut self, entry: Entry) {
        let slot = self.slot(entry.hash);
        self.0[slot] = entry;
    }

    fn slot(&self, hash: u64) -> usize {
        hash as usize & (self.0.len() - 1)
    }
}
