//! The forms that the values of records beyond RFC 9309 take. `None` means a malformed value.

use crate::target::Site;

/// Hours and minutes, UTC.
pub type Clock = (u8, u8);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RequestRate {
    pub requests: u32,
    pub seconds: u64,
    pub window: Option<(Clock, Clock)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signal {
    // In order of strictness, the strictest first.
    Permitted(bool),
    Use(usize),
}

/// What a content signal can permit or refuse.
pub const PURPOSES: [&str; 3] = ["search", "ai-input", "ai-train"];
const USES: [&str; 3] = ["immediate", "reference", "full"];

impl Signal {
    pub fn word(self) -> &'static str {
        match self {
            Signal::Permitted(true) => "yes",
            Signal::Permitted(false) => "no",
            Signal::Use(level) => USES[level],
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Statement<'a> {
    /// Empty if the statement covers the whole site.
    pub path: &'a str,
    pub signals: Vec<(&'static str, Signal)>,
    /// Some part was skipped that its format does not allow.
    pub malformed: bool,
}

fn text(value: &[u8]) -> Option<&str> {
    str::from_utf8(value).ok()
}

fn number(digits: &str) -> Option<u32> {
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

pub fn crawl_delay(value: &[u8]) -> Option<f64> {
    let seconds: f64 = text(value)?.parse().ok()?;
    (seconds.is_finite() && seconds.is_sign_positive()).then_some(seconds)
}

/// `N/M[s|m|h|d] [HHMM-HHMM]`
pub fn request_rate(value: &[u8]) -> Option<RequestRate> {
    let (requests, rest) = text(value)?.split_once('/')?;
    let (period, window) = rest.trim().split_once([' ', '\t']).unwrap_or((rest.trim(), ""));
    let digits = period.trim_end_matches(char::is_alphabetic);
    let unit = match period[digits.len()..].to_ascii_lowercase().as_str() {
        "" | "s" => 1,
        "m" => 60,
        "h" => 3600,
        "d" => 86_400,
        _ => return None,
    };
    let window = if window.is_empty() { None } else { Some(visit_time(window.as_bytes())?) };
    let (requests, seconds) = (number(requests.trim())?, u64::from(number(digits)?) * unit);
    (requests > 0 && seconds > 0).then_some(RequestRate { requests, seconds, window })
}

/// `HHMM-HHMM`, with or without colons.
pub fn visit_time(value: &[u8]) -> Option<(Clock, Clock)> {
    let clock = |text: &str| {
        let digits = text.trim().replacen(':', "", 1);
        let time = number(&digits).filter(|_| digits.len() == 4)?;
        (time / 100 < 24 && time % 100 < 60).then_some(((time / 100) as u8, (time % 100) as u8))
    };
    let (start, end) = text(value)?.split_once('-')?;
    Some((clock(start)?, clock(end)?))
}

/// `[/path ]search=yes, ai-input=no, ai-train=no, use=reference`
pub fn content_signal(value: &[u8]) -> Option<Statement<'_>> {
    statement(value, |label, answer| {
        let (label, answer) = (label.to_ascii_lowercase(), answer.to_ascii_lowercase());
        if label == "use" {
            return Some(Some(("use", Signal::Use(USES.iter().position(|&name| name == answer)?))));
        }
        let label = PURPOSES.into_iter().find(|&known| known == label)?;
        let permitted = matches!(answer.as_str(), "yes" | "no").then_some(answer == "yes")?;
        Some(Some((label, Signal::Permitted(permitted))))
    })
}

/// `[/path ]train-ai=n, search=y`. Case matters, and unknown labels are allowed and skipped.
pub fn content_usage(value: &[u8]) -> Option<Statement<'_>> {
    statement(value, |label, answer| {
        let label = match label {
            "train-ai" => "ai-train",
            "search" => "search",
            _ => return (!label.contains(char::is_uppercase)).then_some(None),
        };
        matches!(answer, "y" | "n").then_some(Some((label, Signal::Permitted(answer == "y"))))
    })
}

/// `read` gives `None` for a malformed part, and `Some(None)` for one that means nothing to us.
fn statement(
    value: &[u8],
    read: impl Fn(&str, &str) -> Option<Option<(&'static str, Signal)>>,
) -> Option<Statement<'_>> {
    let value = text(value)?;
    let (path, list) =
        if value.starts_with('/') { value.split_once([' ', '\t'])? } else { ("", value) };
    let mut statement = Statement { path, signals: Vec::new(), malformed: false };
    for part in list.split(',') {
        match part.split_once('=').and_then(|(label, answer)| read(label.trim(), answer.trim())) {
            Some(signal) => statement.signals.extend(signal),
            None => statement.malformed = true,
        }
    }
    Some(statement)
}

pub fn is_absolute_url(value: &[u8]) -> bool {
    let starts = |scheme| crate::syntax::starts_with_ignore_case(value, scheme);
    (starts("http://") || starts("https://") || starts("ftp://")) && is_host(value)
}

/// A host, with or without a scheme.
pub fn is_host(value: &[u8]) -> bool {
    !value.iter().any(|&byte| crate::syntax::is_space(byte)) && Site::parse(value).is_ok()
}

/// `a&b [/path]`
pub fn is_clean_param(value: &[u8]) -> bool {
    let mut words = text(value).unwrap_or_default().split_ascii_whitespace();
    words.next().is_some_and(|names| !names.starts_with('/'))
        && words.next().is_none_or(|path| path.starts_with(['/', '*']))
        && words.next().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_are_finite_and_not_negative() {
        assert_eq!(crawl_delay(b"0.5"), Some(0.5));
        for value in ["inf", "nan", "-1", "-0", "1e999", "５", "1,5", "5s", ""] {
            assert_eq!(crawl_delay(value.as_bytes()), None, "{value}");
        }
    }

    #[test]
    fn rates_have_units_and_windows() {
        let rate = RequestRate { requests: 3, seconds: 600, window: Some(((18, 0), (6, 30))) };
        assert_eq!(request_rate(b"3/10m 1800-0630"), Some(rate));
        for value in ["0/5", "1/0", "1", "1/5x", "1/5 2500-0100", "1/é"] {
            assert_eq!(request_rate(value.as_bytes()), None, "{value}");
        }
    }
}
