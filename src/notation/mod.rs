//! Moves and positions as text.

mod comments;
mod move_list;
mod moves;
mod numbering;
mod position;
mod record;

pub use move_list::MoveList;
pub use moves::{Named, check, last_move, move_name, parse_move, read_move};
pub use position::{fen, parse_fen};
pub use record::Record;
