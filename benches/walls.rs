//! All legal walls by parity, against a flood fill for just the walls that touch at two points.

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::Instant;

use fearless_simd::Level;
use quoridor_gym::board::{Medium, Word};
use quoridor_gym::cpu::with_bit_instructions;
use quoridor_gym::random::Rng;
use quoridor_gym::rules::{Race, Rules, State};

type Classic = Race<Medium>;

#[inline(always)]
fn by_flood_fill(rules: &Classic, state: &State<Classic>, border: Medium) -> [Medium; 2] {
    let (units, centres) = (rules.grid().units(), state.walls.centres());
    let spread =
        |axis: usize| centres[axis] | centres[axis] << units[axis] | centres[axis] >> units[axis];
    let solid = border | spread(0) | spread(1);
    let vacant = state.walls.vacant();
    let risky = [0, 1].map(|axis| {
        let (before, after) = (solid << units[axis], solid >> units[axis]);
        vacant[axis] & (before & after | solid & (before | after))
    });
    let kept = support::keep_paths(rules, state, risky);
    [0, 1].map(|axis| vacant[axis] ^ risky[axis] ^ kept[axis])
}

#[inline(always)]
fn nanoseconds(states: &[State<Classic>], legal: impl Fn(&State<Classic>) -> [Medium; 2]) -> f64 {
    let mut seconds = 0.0;
    for chunk in states.chunks(100) {
        // A fresh copy is in the cache, as a state is when its move has just been played.
        let (chunk, start) = (black_box(chunk.to_vec()), Instant::now());
        with_bit_instructions(
            Level::new(),
            #[inline(always)]
            || {
                for state in &chunk {
                    black_box(legal(black_box(state)));
                }
            },
        );
        seconds += start.elapsed().as_secs_f64();
    }
    seconds * 1e9 / states.len() as f64
}

fn main() {
    let rules: Classic = support::rules("{}");
    let (grid, mut rng) = (rules.grid(), Rng::new(0, 0));
    let border = Medium::of(0..100) & !grid.centres;
    let states: Vec<_> =
        (0..200).flat_map(|_| support::random_game(&rules, 20, 0.0, &mut rng)).collect();
    assert!(
        states.iter().all(|state| state.walls.legal(grid) == by_flood_fill(&rules, state, border))
    );

    let (mut parity, mut flood) = (Vec::new(), Vec::new());
    for _ in 0..201 {
        parity.push(nanoseconds(
            &states,
            #[inline(always)]
            |state| state.walls.legal(grid),
        ));
        flood.push(nanoseconds(
            &states,
            #[inline(always)]
            |state| by_flood_fill(&rules, state, border),
        ));
    }
    let [parity, flood] =
        [parity, flood].map(|mut times| *times.select_nth_unstable_by(100, f64::total_cmp).1);
    println!("\nAll legal walls: classic, walls in hand\n");
    println!("| parity | flood fill | ratio |\n| --- | --- | --- |");
    println!("| {parity:.1} ns | {flood:.0} ns | {:.1} |", flood / parity);
}
