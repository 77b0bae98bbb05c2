//! Users' text in messages, and what they probably meant by it.

const MAX_QUOTED_CHARS: usize = 60;

/// Text from the input, escaped and cut short.
pub(super) fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((cut, _)) => format!("{:?}...", &text[..cut]),
        None => format!("{text:?}"),
    }
}

/// The known word that `written` is a slip for, if one is close enough.
pub(super) fn likely<'k>(
    written: &str,
    known: impl IntoIterator<Item = &'k str>,
) -> Option<&'k str> {
    if written.len() > MAX_QUOTED_CHARS {
        return None;
    }
    let plain = |word: &str| word.replace(['_', '-', ' ', '\u{a0}'], "").to_lowercase();
    let mut known = known.into_iter().peekable();
    known.peek()?;
    let written = plain(written);
    let close = known.filter_map(|word| {
        let allowed = if word.len() <= 5 { 1 } else { 2 };
        let distance = strsim::osa_distance(&written, &plain(word));
        (distance <= allowed).then_some((distance, word))
    });
    close.min_by_key(|&(distance, _)| distance).map(|(_, word)| word)
}

pub(super) fn did_you_mean(word: &str) -> String {
    format!("did you mean {word}?")
}
