//! Sharing the rows of a batch among threads.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::encode::Observations;
use crate::error::{Result, ensure};

/// The most threads that one call may use.
pub const MAX_THREADS: usize = 1024;
/// How long the caller waits awake for its helpers. Sleeping and waking costs about as much.
const PATIENCE: Duration = Duration::from_micros(100);

/// Arrays with the same number of rows, which can be cut between any two rows.
pub trait Rows: Send + Sized {
    /// The first `head` of its `rows` rows, and the rest.
    fn cut(self, head: usize, rows: usize) -> (Self, Self);
}

impl<T: Send> Rows for &mut [T] {
    fn cut(self, head: usize, rows: usize) -> (Self, Self) {
        self.split_at_mut(self.len() / rows.max(1) * head)
    }
}

impl<T: Sync> Rows for &[T] {
    fn cut(self, head: usize, rows: usize) -> (Self, Self) {
        self.split_at(self.len() / rows.max(1) * head)
    }
}

impl<A: Rows, B: Rows> Rows for (A, B) {
    fn cut(self, head: usize, rows: usize) -> (Self, Self) {
        let (a, b) = (self.0.cut(head, rows), self.1.cut(head, rows));
        ((a.0, b.0), (a.1, b.1))
    }
}

impl Rows for Observations<'_> {
    fn cut(self, head: usize, rows: usize) -> (Self, Self) {
        match self {
            Self::Uint8(all) => <[_; 2]>::from(all.cut(head, rows)).map(Self::Uint8).into(),
            Self::Float32(all) => <[_; 2]>::from(all.cut(head, rows)).map(Self::Float32).into(),
        }
    }
}

/// Implements [`Rows`] for a struct whose fields all have it.
macro_rules! rows_by_field {
    ($name:ident $(<$rules:ident: $bound:path>)? { $($field:ident),+ }) => {
        impl$(<$rules: $bound>)? $crate::threads::Rows for $name<'_ $(, $rules)?> {
            fn cut(self, head: usize, rows: usize) -> (Self, Self) {
                $(let $field = self.$field.cut(head, rows);)+
                (Self { $($field: $field.0),+ }, Self { $($field: $field.1),+ })
            }
        }
    };
}
pub(crate) use rows_by_field;

/// The calling thread and its helpers.
#[derive(Debug)]
pub struct Threads {
    count: usize,
    /// The helpers, and the process that started them. They do not exist in a fork of it.
    pool: Option<(u32, ThreadPool)>,
}

impl Threads {
    /// `wanted` threads or, by default, as many as there are both cores and work for.
    pub fn new(wanted: Option<usize>, worthwhile: usize) -> Result<Self> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let count = wanted.unwrap_or_else(|| {
            if worthwhile > 1 { worthwhile.min(cores()).min(MAX_THREADS) } else { 1 }
        });
        ensure!(
            (1..=MAX_THREADS).contains(&count),
            "threads must be from 1 to {MAX_THREADS}, not {count}"
        );
        Ok(Self { count, pool: None })
    }

    /// Calls `work` on equal shares of `data`, each with the index of its first row.
    /// Returns the error of the first share that has one.
    pub fn run<D: Rows>(
        &mut self,
        rows: usize,
        data: D,
        work: impl Fn(usize, D) -> Result<()> + Sync,
    ) -> Result<()> {
        let shares = self.count.min(rows);
        let Some(pool) = (shares > 1).then(|| self.pool()).flatten() else {
            return work(0, data);
        };
        let mut results = vec![Ok(()); shares];
        let (work, busy) = (&work, &AtomicUsize::new(shares - 1));
        pool.in_place_scope(|scope| {
            let (mut data, mut end) = (data, rows);
            let (mine, theirs) = results.split_at_mut(1);
            for (helper, result) in theirs.iter_mut().enumerate().rev() {
                let start = rows * (helper + 1) / shares;
                let (head, share) = data.cut(start, end);
                (data, end) = (head, start);
                scope.spawn(move |_| {
                    *result = work(start, share);
                    busy.fetch_sub(1, Ordering::Release);
                });
            }
            mine[0] = work(0, data);
            let waiting = Instant::now();
            while busy.load(Ordering::Acquire) > 0 && waiting.elapsed() < PATIENCE {
                std::hint::spin_loop();
            }
        });
        results.into_iter().collect()
    }

    /// The helpers, unless the system refuses to start them.
    fn pool(&mut self) -> Option<&ThreadPool> {
        self.forget_inherited_pool();
        if self.pool.is_none() {
            self.pool = Some((
                std::process::id(),
                ThreadPoolBuilder::new().num_threads(self.count - 1).build().ok()?,
            ));
        }
        self.pool.as_ref().map(|(_, pool)| pool)
    }

    /// Dropping a parent process's pool could wait forever on a lock held by one of its threads.
    fn forget_inherited_pool(&mut self) {
        std::mem::forget(self.pool.take_if(|(process, _)| *process != std::process::id()));
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.forget_inherited_pool();
    }
}
