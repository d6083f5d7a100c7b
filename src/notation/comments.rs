//! Comments and tags in a move list.

use super::moves::Named;
use crate::error::{Error, Result, ensure, excerpt, invalid};

/// A name in lower case, and its value.
pub type Tag = (String, String);

/// Takes out `{…}`, `(…)`, `/*…*/`, `# …`, `// …` and `[Name "value"]`. Lines keep their numbers.
pub fn strip_comments(text: &str) -> Result<(String, Vec<Tag>)> {
    let (mut kept, mut tags, mut rest, mut line) = (String::new(), Vec::new(), text, 1);
    while let Some(letter) = rest.chars().next() {
        let at = |error: Error| error.at(format_args!("line {line}"));
        let comment = comment(rest, kept.chars().next_back()).map_err(at)?;
        let taken = comment.unwrap_or(&rest[..letter.len_utf8()]);
        let breaks = taken.matches('\n').count();
        match comment {
            Some(comment) => {
                if letter == '[' {
                    tags.push(tag(comment).map_err(at)?);
                }
                kept.push(' ');
                kept.extend(std::iter::repeat_n('\n', breaks));
            }
            None => kept.push(letter),
        }
        line += breaks;
        rest = &rest[taken.len()..];
    }
    Ok((kept, tags))
}

/// The comment or tag with which `text` starts, if it starts with one.
fn comment(text: &str, before: Option<char>) -> Result<Option<&str>> {
    let line = || text.split('\n').next().unwrap_or(text);
    // One that was left open would run on to the end of the next, and swallow the moves between.
    let until = |open: &str, close: &str| {
        let inside = text[open.len()..].split_once(close).map(|(inside, _)| inside);
        let inside = inside.filter(|inside| !inside.contains(open));
        let end = inside.map(|inside| open.len() + inside.len() + close.len());
        end.map(|end| &text[..end])
            .ok_or_else(|| invalid!("\"{}\" is never closed by {close}", excerpt(line())))
    };
    let follows_a_move = before.is_some_and(char::is_alphanumeric);
    Ok(match text.as_bytes() {
        [b'{', ..] => Some(until("{", "}")?),
        [b'/', b'*', ..] => Some(until("/*", "*/")?),
        // "#1" is a move number, the # of "e9#" marks a win, and "e2//e8" has two separators.
        [b'#', b'0'..=b'9', ..] => None,
        [b'#', ..] | [b'/', b'/', ..] => (!follows_a_move).then(line),
        [b'(', ..] => {
            let aside = until("(", ")")?;
            ensure!(
                !may_be_moves(aside),
                "{} may be moves or a comment: drop the brackets, or use {{braces}} for a comment",
                excerpt(aside)
            );
            Some(aside)
        }
        // Square brackets that start with no word are mere separators, as in a list from Python.
        [b'[', after @ ..] => {
            let name =
                &text[1..=after.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
            let is_tag = name.starts_with(char::is_alphabetic) && !is_move(name);
            is_tag.then(|| bracketed(text).ok_or_else(|| not_a_tag(line()))).transpose()?
        }
        _ => None,
    })
}

/// Whether round brackets hold only moves or a wall's axis, or end at a move number like `3)`.
fn may_be_moves(aside: &str) -> bool {
    let is_axis =
        |word: &str| ["h", "v", "horizontal", "vertical"].contains(&word.to_lowercase().as_str());
    let last = aside.trim_end_matches(')').rsplit(char::is_whitespace).next().unwrap_or_default();
    let only_moves =
        words(aside).next().is_some() && words(aside).all(|word| is_move(word) || is_axis(word));
    only_moves || (last.parse::<u32>().is_ok() && words(aside).any(is_move))
}

/// The text up to the first `]` of this line that is outside quotes.
fn bracketed(text: &str) -> Option<&str> {
    let (mut quoted, mut escaped) = (false, false);
    let end = text.bytes().take_while(|&byte| byte != b'\n').position(|byte| {
        quoted ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        byte == b']' && !quoted
    })?;
    Some(&text[..=end])
}

/// Reads `[Name "value"]`. The quotes may be left out, unless that could hide a move.
fn tag(bracketed: &str) -> Result<Tag> {
    let parts = bracketed[1..bracketed.len() - 1].split_once([' ', '\t', ':', '=']);
    let (name, value) = parts.ok_or_else(|| not_a_tag(bracketed))?;
    // A spreadsheet doubles the quotes.
    let value = value.trim().replace("\\\"", "\0").replace("\"\"", "\"");
    let quoted =
        value.strip_prefix(['"', '“']).map(|rest| rest.strip_suffix(['"', '”']).unwrap_or(rest));
    match quoted {
        Some(inside) if !inside.contains('"') => {
            Ok((name.to_lowercase(), inside.replace('\0', "\"")))
        }
        None if !words(&value).any(is_move) => Ok((name.to_lowercase(), value)),
        _ => Err(not_a_tag(bracketed)),
    }
}

fn not_a_tag(text: &str) -> Error {
    invalid!("{} is not a tag like [Event \"Club night\"]", excerpt(text))
}

/// The runs of letters and digits in some text, other than plain numbers.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|letter: char| !letter.is_alphanumeric());
    runs.filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_move(word: &str) -> bool {
    Named::parse(word).is_ok()
}
