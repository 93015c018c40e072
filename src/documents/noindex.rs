//! The rules of a robots meta tag or an `X-Robots-Tag` header.

use chrono::{DateTime, NaiveDate, NaiveTime};

use crate::crawlers::Agent;

/// In `X-Robots-Tag`, any other word before a colon names a crawler.
const RULES_WITH_VALUES: [&str; 4] =
    ["max-image-preview", "max-snippet", "max-video-preview", "unavailable_after"];

/// Whether a list such as `nofollow, googlebot: noindex` has a noindex for the crawler, or an
/// `unavailable_after` that is past. `None` if that rests on a date that is not understood.
pub fn says_noindex(rules: &str, agent: &Agent, now: i64) -> Option<bool> {
    let (rules, mut applies) = (rules.to_lowercase(), true);
    let rules: Vec<_> = rules.split(',').collect();
    let mut is_certain = true;
    let says_so = rules.iter().enumerate().any(|(at, &(mut rule))| {
        // A date such as `25-aug-2007 15:00` has a colon too, and names no crawler.
        if let Some((name, rest)) = rule.trim().split_once(':')
            && !RULES_WITH_VALUES.contains(&name.trim())
            && !name.trim().contains(' ')
        {
            (applies, rule) = (agent.heeds_tags_for(name.trim().as_bytes()), rest);
        }
        // The name of a day is followed by a comma.
        let end = rule.trim().strip_prefix("unavailable_after").and_then(|date| {
            let (date, next) = (date.trim_start_matches([':', ' ']), rules.get(at + 1));
            let end = moment(date).or_else(|| moment(next?));
            is_certain &= end.is_some() || !applies;
            end
        });
        let words: Vec<_> = rule.split(';').flat_map(str::split_whitespace).collect();
        applies
            && (words.contains(&"noindex")
                || words == ["none"]
                || end.is_some_and(|end| end <= now))
    });
    (says_so || is_certain).then_some(says_so)
}

/// A date as RFC 822, RFC 850 or ISO 8601 write it. With no zone that is understood, its day's start.
fn moment(text: &str) -> Option<i64> {
    let text = text.trim().to_uppercase();
    let exact = DateTime::parse_from_rfc3339(&text).or_else(|_| {
        DateTime::parse_from_rfc2822(&text.replacen(
            '-',
            " ",
            2 * usize::from(text.get(2..3) == Some("-")),
        ))
    });
    let day = |format| NaiveDate::parse_and_remainder(&text, format).ok();
    exact.map(|moment| moment.timestamp()).ok().or_else(|| {
        let days = ["%d-%B-%y", "%Y-%m-%d", "%d %B %Y", "%d-%B-%Y"].into_iter().filter_map(day);
        let (day, _) = days.into_iter().find(|(_, rest)| !rest.starts_with(char::is_numeric))?;
        Some(day.and_time(NaiveTime::MIN).and_utc().timestamp())
    })
}
