//! Comments and tags in a move list.

use super::moves::Named;
use crate::error::{Result, ensure, excerpt, invalid};

/// A name in lower case, and its value.
pub type Tag = (String, String);

/// Takes out `{…}`, `(…)`, `/*…*/`, `# …`, `// …` and `[Name "value"]`. Lines keep their numbers.
pub fn strip_comments(text: &str) -> Result<(String, Vec<Tag>)> {
    let (mut kept, mut tags, mut rest, mut line) = (String::new(), Vec::new(), text, 1);
    while let Some(letter) = rest.chars().next() {
        let at = |error: crate::error::Error| error.at(format_args!("line {line}"));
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
    let until = |close: &str| match text.find(close) {
        Some(end) => Ok(&text[..end + close.len()]),
        None => Err(invalid!("\"{}\" is never closed by {close}", excerpt(line()))),
    };
    Ok(match text.as_bytes() {
        [b'{', ..] => Some(until("}")?),
        [b'/', b'*', ..] => Some(until("*/")?),
        [b'/', b'/', ..] => Some(line()),
        // "#1" is a move number, and the # of "e9#" marks a win.
        [b'#', after @ ..] => {
            let marks = after.first().is_some_and(u8::is_ascii_digit)
                || before.is_some_and(char::is_alphanumeric);
            (!marks).then(line)
        }
        [b'(', ..] => {
            let aside = until(")")?;
            ensure!(
                words(aside).next().is_none() || !words(aside).all(is_move),
                "{} may be moves or a comment: drop the brackets, or use {{braces}} for a comment",
                excerpt(aside)
            );
            Some(aside)
        }
        // Square brackets that start with no word are mere separators, as in a list from Python.
        [b'[', after @ ..] => {
            let name =
                &text[1..=after.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
            let close = if text[1 + name.len()..].starts_with(" \"") { "\"]" } else { "]" };
            (name.starts_with(char::is_alphabetic) && !is_move(name))
                .then(|| until(close))
                .transpose()?
        }
        _ => None,
    })
}

/// Reads `[Name "value"]`. The quotes may be left out, unless that could hide a move.
fn tag(bracketed: &str) -> Result<Tag> {
    let parts = bracketed[1..bracketed.len() - 1].split_once([' ', '\t', ':', '=']);
    let is_plain = |value: &str| value.contains(['"', '“']) || !words(value).any(is_move);
    match parts.filter(|(_, value)| !value.contains('\n') && is_plain(value)) {
        Some((name, value)) => Ok((
            name.to_lowercase(),
            value.trim().trim_matches(['"', '“', '”']).replace("\\\"", "\""),
        )),
        None => Err(invalid!("{} is not a tag like [Event \"Club night\"]", excerpt(bracketed))),
    }
}

/// The runs of letters and digits in some text, other than plain numbers.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|letter: char| !letter.is_alphanumeric());
    runs.filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_move(word: &str) -> bool {
    Named::parse(word).is_ok()
}
