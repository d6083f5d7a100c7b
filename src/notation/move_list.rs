//! Move lists as people type and save them.
//!
//! Whatever is skipped must be plainly something other than a move. Anything in doubt is an error.

use super::comments::{Tag, strip_comments};
use super::moves::{Named, read_move};
use crate::error::{Error, Result, ensure, excerpt, invalid};
use crate::rules::{Rules, State};

const LONGEST_TEXT: usize = 1 << 24;
const OUTCOME_WORDS: [&str; 8] =
    ["win", "wins", "won", "winner", "result", "resigns", "resigned", "draw"];

/// One game's moves, read but not yet played.
#[derive(Debug, Default)]
pub struct MoveList {
    /// Each move with its line, counted from 1.
    pub moves: Vec<(usize, Named)>,
    /// The tags, such as `[White "Ada"]`.
    pub tags: Vec<Tag>,
    /// The score, such as `1-0`, or the words that end the list.
    pub result: Option<String>,
}

impl MoveList {
    /// Reads the text of a game on the board of `rules`.
    pub fn parse<R: Rules>(rules: &R, text: &str) -> Result<Self> {
        ensure!(text.len() <= LONGEST_TEXT, "a move list takes at most {} MiB", LONGEST_TEXT >> 20);
        let (text, tags) = strip_comments(&text.replace("\r\n", "\n").replace('\r', "\n"))?;
        let mut list = Self { tags, ..Self::default() };
        let mut title = None;
        for (line, text) in (1..).zip(text.lines()) {
            let at = |error: Error| error.at(format_args!("line {line}"));
            let tokens = tokens(text);
            if list.moves.is_empty() && is_title(rules, &tokens) {
                title = title.or(tokens.iter().find_map(|token| Named::parse(token).err()).map(at));
            } else {
                list.read_line(line, &tokens).map_err(at)?;
            }
        }
        // Words with no move below them are more likely a mistake than the title of an empty game.
        title.filter(|_| list.moves.is_empty()).map_or(Ok(list), Err)
    }

    /// Plays the moves from `state`, and returns where they end.
    pub fn play<R: Rules>(&self, rules: &R, mut state: State<R>) -> Result<State<R>> {
        for (number, &(line, name)) in (1..).zip(&self.moves) {
            let legal = read_move(rules, &state, name)
                .map_err(|error| error.at(format_args!("line {line}, move {number}")))?;
            rules.play(&mut state, legal);
        }
        Ok(state)
    }

    fn read_line(&mut self, line: usize, tokens: &[&str]) -> Result<()> {
        let after_last_move =
            tokens.iter().rposition(|token| looks_like_a_move(token)).map_or(0, |last| last + 1);
        let (mut tokens, ending) = (tokens, &tokens[after_last_move..]);
        let in_words =
            ending.iter().any(|token| OUTCOME_WORDS.contains(&token.to_lowercase().as_str()));
        if in_words {
            tokens = &tokens[..after_last_move];
        }
        for &token in tokens.iter().filter(|token| !is_filler(token)) {
            if is_score(token) {
                self.end_with(token)?;
                continue;
            }
            let name = Named::parse(token).map_err(|error| {
                match self.moves.is_empty() && is_word(token) {
                    true => Error::IllegalMove(format!(
                        "{error}. If this line is a title, start it with #"
                    )),
                    false => error,
                }
            })?;
            ensure!(
                self.result.is_none(),
                "{name} comes after the result: a move list holds one game"
            );
            self.moves.push((line, name));
        }
        match ending.iter().find(|token| is_score(token)) {
            Some(score) if in_words => self.end_with(score),
            None if in_words && self.result.is_none() => self.end_with(&ending.join(" ")),
            _ => Ok(()),
        }
    }

    fn end_with(&mut self, result: &str) -> Result<()> {
        let result = result.replace(['–', '—'], "-");
        match self
            .result
            .replace(result.clone())
            .filter(|earlier| is_score(earlier) && *earlier != result)
        {
            Some(earlier) => {
                Err(invalid!("the result {} contradicts {}", excerpt(&result), excerpt(&earlier)))
            }
            None => Ok(()),
        }
    }
}

/// Splits a line at every common separator, keeping scores such as `1/2-1/2` whole.
fn tokens(line: &str) -> Vec<&str> {
    let separates = |letter: char| {
        letter.is_whitespace() || ",;|:.()[]\"'`“”‘’…·•→\u{feff}\u{200b}".contains(letter)
    };
    let mut tokens = Vec::new();
    for chunk in line.split(separates) {
        if is_score(chunk) {
            tokens.push(chunk);
        } else {
            let parts = chunk.split(['-', '–', '—', '/', '>', '=', '*']);
            tokens.extend(
                parts
                    .map(|part| part.trim_matches(['!', '?', '+', '#']))
                    .filter(|part| !part.is_empty()),
            );
        }
    }
    tokens
}

fn is_score(token: &str) -> bool {
    let mut parts = token.split(['-', '–', '—']);
    parts.clone().count() > 1 && parts.all(|part| ["0", "1", "1/2", "½"].contains(&part))
}

/// Move numbers, and the labels that people put before moves.
fn is_filler(token: &str) -> bool {
    token.bytes().all(|byte| byte.is_ascii_digit())
        || ["move", "moves"].iter().any(|label| token.eq_ignore_ascii_case(label))
}

/// A move, or what may be one mistyped: `e10h`, but also `ee2` and `e2x`.
fn looks_like_a_move(token: &str) -> bool {
    let letters = token.bytes().take_while(u8::is_ascii_alphabetic).count();
    let has_rank = token.as_bytes().get(letters).is_some_and(u8::is_ascii_digit);
    ((1..=2).contains(&letters) && has_rank) || token.eq_ignore_ascii_case("pass")
}

fn is_word(token: &str) -> bool {
    token.chars().take_while(|letter| letter.is_alphabetic()).count() >= 2
        && !looks_like_a_move(token)
}

/// A line with words, and with no move that this board has.
fn is_title<R: Rules>(rules: &R, tokens: &[&str]) -> bool {
    let on_board = |token: &&str| match Named::parse(token) {
        Ok(Named::Square(square)) => rules.grid().locate(square).is_ok(),
        other => other.is_ok(),
    };
    let mut tokens = tokens.iter().filter(|token| !is_filler(token));
    tokens.clone().any(|token| is_word(token)) && !tokens.any(on_board)
}
