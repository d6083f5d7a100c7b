//! Comments and tags in a move list.

use super::moves::Named;
use crate::error::{Result, ensure, excerpt, invalid};

/// A name in lower case, and its value.
pub type Tag = (String, String);

/// Takes out `{…}`, `(…)`, `/*…*/`, `# …`, `// …` and `[Name "value"]`. Lines keep their numbers.
pub fn strip_comments(text: &str) -> Result<(String, Vec<Tag>)> {
    let (mut kept, mut tags, mut rest, mut line) = (String::new(), Vec::new(), text, 1);
    while let Some(letter) = rest.chars().next() {
        let comment = comment(rest, kept.chars().next_back())
            .map_err(|error| error.at(format_args!("line {line}")))?;
        let taken = comment.unwrap_or(&rest[..letter.len_utf8()]);
        let breaks = taken.matches('\n').count();
        match comment {
            Some(comment) => {
                tags.extend(tag(comment));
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
            let words = aside.split(|letter: char| !letter.is_alphanumeric());
            let mut words =
                words.filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit())).peekable();
            ensure!(
                words.peek().is_none() || !words.all(|word| Named::parse(word).is_ok()),
                "{} may be moves or a comment: drop the brackets, or use {{braces}} for a comment",
                excerpt(aside)
            );
            Some(aside)
        }
        // Other square brackets are mere separators, as in a list pasted from Python.
        [b'[', after @ ..] => {
            let name =
                &text[1..=after.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count()];
            if !name.starts_with(char::is_alphabetic) || Named::parse(name).is_ok() {
                None
            } else {
                Some(until(if text[1 + name.len()..].starts_with(" \"") { "\"]" } else { "]" })?)
            }
        }
        _ => None,
    })
    .and_then(|comment| match comment {
        Some(tag_text)
            if tag_text.starts_with('[')
                && (tag_text.contains('\n') || tag(tag_text).is_none()) =>
        {
            Err(invalid!("{} is not a tag like [Event \"Club night\"]", excerpt(line())))
        }
        other => Ok(other),
    })
}

fn tag(comment: &str) -> Option<Tag> {
    let (name, value) =
        comment.strip_prefix('[')?.strip_suffix(']')?.split_once([' ', '\t', ':', '='])?;
    let is_name = name.trim_end_matches(|letter: char| letter.is_ascii_digit()).len() > 2
        || value.contains('"');
    is_name.then(|| {
        (name.to_lowercase(), value.trim().trim_matches(['"', '“', '”']).replace("\\\"", "\""))
    })
}
