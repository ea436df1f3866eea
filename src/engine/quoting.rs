//! Quotation marks around a path or a value.

use super::error::Mistake;

/// A path or a value, as a shell would read it if it has quotes or an escaped space. Otherwise it
/// is all of `text`, so that a space or an apostrophe needs no quotes.
pub fn unquoted(text: &str) -> Result<String, Mistake> {
    if !(text.starts_with('\'')
        || text.contains('"')
        || text.contains("\\ ")
        || text.contains("/'"))
    {
        return Ok(text.into());
    }
    match crate::system::platform::words_of(text) {
        Some(words) => Ok(words.join(" ")),
        None => Err(Mistake::UnclosedQuote(text.into())),
    }
}
