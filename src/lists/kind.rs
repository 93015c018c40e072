//! What a list is a list of, and how to know such a value or its heading.

use crate::syntax::starts_with_ignore_case;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Urls,
    Sites,
    /// Rows of a crawler, a URL and a verdict. They are known by the verdict.
    Expectations,
}

#[rustfmt::skip]
pub const URL_HEADINGS: [&str; 15] = [
    "address", "url", "urls", "uri", "full url", "page url", "page", "pages", "top pages",
    "landing page", "page path", "loc", "link", "links", "path",
];
const SITE_HEADINGS: [&str; 8] =
    ["site", "sites", "domain", "domains", "host", "hostname", "website", "origin"];
pub const VERDICT_HEADINGS: [&str; 5] = ["expect", "expected", "expectation", "verdict", "result"];
const VERDICTS: [&str; 6] = ["allowed", "allow", "blocked", "block", "disallowed", "disallow"];

impl Kind {
    pub fn noun(self) -> &'static str {
        match self {
            Kind::Urls => "URL",
            Kind::Sites => "site",
            Kind::Expectations => "verdict",
        }
    }

    pub fn is_heading(self, cell: &str) -> bool {
        let name = &*cell.trim().to_lowercase();
        match self {
            Kind::Urls => URL_HEADINGS.contains(&name),
            Kind::Sites => URL_HEADINGS.contains(&name) || SITE_HEADINGS.contains(&name),
            Kind::Expectations => VERDICT_HEADINGS.contains(&name),
        }
    }

    pub fn is_value(self, cell: &str) -> bool {
        let cell = cell.trim();
        let is_link = ["http://", "https://"]
            .iter()
            .any(|start| starts_with_ignore_case(cell.as_bytes(), start))
            || link_arguments(cell).is_some();
        match self {
            Kind::Urls => is_link || cell.starts_with('/') || starts_with_host_and_path(cell),
            Kind::Sites => is_link || is_host(cell) || starts_with_host_and_path(cell),
            Kind::Expectations => {
                let word = cell.split(" #").next().unwrap_or_default().trim();
                VERDICTS.iter().any(|verdict| word.eq_ignore_ascii_case(verdict))
            }
        }
    }

    /// Whether the cell has such a value anywhere in it.
    pub fn holds_value(self, cell: &str) -> bool {
        let first_word =
            cell.trim_start().split_once(|mark: char| mark.is_whitespace() || ",;".contains(mark));
        holds_url(cell)
            || (self == Kind::Sites && first_word.is_some_and(|(word, _)| is_host(word)))
    }
}

pub fn holds_url(text: &str) -> bool {
    let is_path = |word: &str| word.starts_with('/') && !word.trim_start_matches('/').is_empty();
    let mut words = text.split(|mark: char| mark.is_whitespace() || "\"'(<,;".contains(mark));
    text.contains("://") || words.any(|word| is_path(word) || starts_with_host_and_path(word))
}

/// What follows the opening quote of a spreadsheet's `=HYPERLINK("`.
pub fn link_arguments(cell: &str) -> Option<&str> {
    const START: &str = "=HYPERLINK(";
    if !starts_with_ignore_case(cell.as_bytes(), START) {
        return None;
    }
    cell[START.len()..].trim_start().strip_prefix('"')
}

/// Whether the text is one such formula, and nothing else.
pub fn is_link_formula(text: &str) -> bool {
    let arguments = link_arguments(text.trim()).and_then(|rest| rest.strip_suffix(')'));
    arguments.is_some_and(|arguments| !arguments.contains(['(', ')']))
}

fn starts_with_host_and_path(text: &str) -> bool {
    text.split_once('/').is_some_and(|(host, _)| is_host(host))
}

/// A domain, an address, `localhost` or a name with a port, perhaps behind a name and password.
fn is_host(text: &str) -> bool {
    let host = match text.split_once('@') {
        Some((credentials, host))
            if credentials.contains(':') && !credentials.contains(char::is_whitespace) =>
        {
            host
        }
        _ => text,
    };
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let (name, has_port) = match host.rsplit_once(':') {
        Some((name, port)) if is_number(port) => (name, true),
        _ => (host, false),
    };
    if let Some(address) = name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return address.chars().all(|mark| mark.is_ascii_hexdigit() || mark == ':');
    }
    let is_label = |label: &str| {
        !label.is_empty() && label.chars().all(|mark| mark.is_alphanumeric() || "_-".contains(mark))
    };
    let labels: Vec<_> = name.split('.').collect();
    let last = labels[labels.len() - 1];
    let is_domain = labels.len() > 1
        && last.chars().count() > 1
        && last.starts_with(|mark: char| !mark.is_numeric() && mark != '-');
    let is_address =
        labels.len() > 3 && labels[labels.len() - 3..].iter().all(|label| is_number(label));
    labels.iter().all(|label| is_label(label))
        && (is_domain || is_address || has_port || name.eq_ignore_ascii_case("localhost"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_site_is_told_from_a_word_or_a_number() {
        for cell in
            ["a.example", " bücher.de/x", "me:pw@a.example:81", "127.0.0.1", "[::1]:80", "web:8080"]
        {
            assert!(Kind::Sites.is_value(cell), "{cell}");
        }
        for cell in ["shoes", "1.5", "n/a", "a.b", "a.example b.example", "me@a.example", "/a"] {
            assert!(!Kind::Sites.is_value(cell), "{cell}");
        }
    }

    #[test]
    fn a_url_is_found_inside_a_sentence() {
        assert!(["Export of https://a", "see (/a)", "on a.example/b"].into_iter().all(holds_url));
        assert!(!["and/or", "1 / 2", "a.example"].into_iter().any(holds_url));
    }
}
