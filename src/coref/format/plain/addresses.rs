//! Where a web or mail address ends. It is given as Unicode's pieces of a string with no blank.

use super::words::is_wordlike;

/// The most pieces before the `@`.
const LONGEST_MAILBOX: usize = 64;
/// The most pieces of a host's name.
const LONGEST_HOST: usize = 253;

/// How many of these pieces are an address, if they start with one. The punctuation after it is no part of it.
pub fn length(pieces: &[&str]) -> Option<usize> {
    let host_start = match pieces {
        [scheme, ":", "/", "/", ..] if is_wordlike(scheme) => 4,
        [first, ..] if first.starts_with("www.") => 0,
        _ => {
            let mailbox = linked(pieces, &[".", "-", "+", "%", "_"], LONGEST_MAILBOX);
            let rest = pieces[mailbox..].strip_prefix(&["@"])?;
            let host = host(rest);
            return (mailbox > 0 && host > 0).then_some(mailbox + 1 + host);
        }
    };
    let host_end = host_start + host(&pieces[host_start..]);
    Some(host_end + path(&pieces[host_end..])).filter(|&length| length > 0)
}

/// The length of the first words, while a single one of `links` stands between each two.
fn linked(pieces: &[&str], links: &[&str], most: usize) -> usize {
    let Some((_, rest)) = pieces.split_first().filter(|(first, _)| is_wordlike(first)) else {
        return 0;
    };
    let pairs = rest.as_chunks().0.iter().take(most / 2);
    1 + 2 * pairs
        .take_while(|[link, next]| links.contains(link) && is_wordlike(next))
        .count()
}

/// A host's last label has no hyphen, so one there is a dash.
fn host(pieces: &[&str]) -> usize {
    let name = &pieces[..linked(pieces, &[".", "-"], LONGEST_HOST)];
    match name.iter().rposition(|piece| piece.contains('.')) {
        Some(stop) => stop + 1 + usize::from(name[stop] == "."),
        None => name.len(),
    }
}

fn path(pieces: &[&str]) -> usize {
    if !matches!(pieces, ["/" | "?" | "#" | ":", ..]) {
        return 0;
    }
    let is_end = |&at: &usize| match pieces[at..] {
        ["-", "-", ..] | [".", ".", ".", ..] | ["\"" | "<" | ">" | "|" | "]", ..] => true,
        _ => !pieces[at].is_ascii() && !is_wordlike(pieces[at]),
    };
    let end = (0..pieces.len()).find(is_end).unwrap_or(pieces.len());
    let is_last = |piece: &&str| is_wordlike(piece) || *piece == "/";
    pieces[..end]
        .iter()
        .rposition(is_last)
        .map_or(0, |last| last + 1)
}
