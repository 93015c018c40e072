//! Reads a web page as a browser would, for the tags that matter to a crawler.

use std::collections::BTreeMap;

use html5gum::{DefaultEmitter, Token, Tokenizer};

const WANTED: [&[u8]; 6] = [b"base", b"meta", b"link", b"script", b"img", b"source"];

/// The name and attributes of each, in order.
pub fn tags(html: &str) -> Vec<(String, BTreeMap<String, String>)> {
    let mut emitter = DefaultEmitter::default();
    // Otherwise the text of a script or a text area would be read as tags.
    emitter.naively_switch_states(true);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let tag = |token| match token {
        Ok(Token::StartTag(tag)) if WANTED.contains(&&tag.name[..]) => {
            let attributes =
                tag.attributes.iter().map(|(name, value)| (text(name), text(value.trim_ascii())));
            Some((text(&tag.name), attributes.collect()))
        }
        _ => None,
    };
    Tokenizer::new_with_emitter(html, emitter).filter_map(tag).collect()
}
