//! What the last answer for /robots.txt means for a crawler.

use super::{Failure, FailureKind};
use crate::syntax::excerpt;
use crate::target::Site;

pub const MAX_REDIRECTS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Availability {
    Parsed,
    /// Everything is allowed.
    NoFile,
    /// Everything is blocked.
    Unreachable,
}

impl Availability {
    pub fn name(self) -> &'static str {
        match self {
            Availability::Parsed => "parsed",
            Availability::NoFile => "no-robots-file",
            Availability::Unreachable => "unreachable",
        }
    }
}

/// How a fetch ended, after any redirects that could be followed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Answer {
    /// `None` if the server did not answer.
    pub status: Option<u16>,
    pub failure: Option<Box<Failure>>,
    /// The outage has lasted so long that the site counts as having no file.
    pub given_up: bool,
    /// Where the redirects ended. It has no password and no query, which may hold a token.
    pub redirect_end: Option<Box<str>>,
}

impl Answer {
    pub fn new(status: Option<u16>, failure: Option<Failure>) -> Answer {
        Answer { status, failure: failure.map(Box::new), given_up: false, redirect_end: None }
    }

    /// The same answer, as one that came after redirects which ended at `url`.
    pub fn redirected_to(self, url: &[u8]) -> Answer {
        let Ok(site) = Site::parse_http(url) else { return self };
        let path = site.path_and_query().split(|&byte| byte == b'?').next().unwrap_or_default();
        let end = format!("{}{}", site.origin.as_str(), String::from_utf8_lossy(path));
        Answer { redirect_end: Some(end.into()), ..self }
    }

    /// Where the redirects ended, if that is not the /robots.txt of any host.
    pub fn diverted_to(&self) -> Option<&str> {
        let end = self.redirect_end.as_deref()?;
        (end.splitn(4, '/').nth(3) != Some("robots.txt")).then_some(end)
    }

    /// Whether the server would not show the file, which may well exist. Only a 404 or a 410 says
    /// that there is none, and a 407 or a 429 is an outage.
    pub fn is_refusal(&self) -> bool {
        matches!(self.status, Some(status @ 400..=499) if !matches!(status, 404 | 407 | 410 | 429))
    }

    /// Whether the redirects went round, went on too long, or named no place to go.
    pub fn is_dead_end(&self) -> bool {
        matches!(self.status, Some(300..=399)) && self.failure.is_none()
    }

    /// Whether the body is empty without being an empty file. Some firewalls answer a bot with an
    /// empty 202, and a sign-in page may have nothing in it for one.
    pub fn is_empty_stand_in(&self, body: &[u8]) -> bool {
        let is_at_a_page = self.diverted_to().is_some_and(|url| !url.ends_with(".txt"));
        self.availability() == Availability::Parsed
            && (self.status == Some(202) || is_at_a_page)
            && body.trim_ascii().is_empty()
    }

    /// Whether the site may have rules that this answer does not show, whatever the body says.
    pub fn withholds_file(&self, body: &[u8]) -> bool {
        self.is_refusal() || self.is_dead_end() || self.is_empty_stand_in(body)
    }

    /// A status that comes with no headers, or a redirect whose target we do not have. The file may
    /// well be at that target, so this must not pass for "there is no file".
    pub fn handed_over(status: Option<u16>) -> Answer {
        let failure = match status {
            Some(status @ 300..=399) if status != 304 => {
                Some(Failure::new(FailureKind::RedirectNotFollowed, status.to_string()))
            }
            _ => status.and_then(failure_of_status),
        };
        Answer::new(status, failure)
    }

    pub fn availability(&self) -> Availability {
        if self.given_up {
            return Availability::NoFile;
        }
        if self.failure.is_some() {
            return Availability::Unreachable;
        }
        match self.status {
            Some(200..=299) => Availability::Parsed,
            Some(status @ 300..=499) if status != 429 => Availability::NoFile,
            _ => Availability::Unreachable,
        }
    }

    /// The failure or the status, in words.
    pub fn cause(&self) -> String {
        match (&self.failure, self.status) {
            (Some(failure), _) => failure.to_string(),
            (None, Some(status)) => format!("HTTP {status}"),
            (None, None) => "no answer".to_owned(),
        }
    }

    /// The cause, and where any redirect led, since the redirect may be what is wrong.
    pub fn why_unreachable(&self) -> String {
        match &self.redirect_end {
            Some(url) => {
                format!("{}, after a redirect to {}", self.cause(), excerpt(url.as_bytes()))
            }
            None => self.cause(),
        }
    }
}

/// These two statuses are not the site's word on what its file holds.
pub(super) fn failure_of_status(status: u16) -> Option<Failure> {
    match status {
        304 => Some(FailureKind::NoStoredCopy.into()),
        407 => Some(FailureKind::ProxyLogin.into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_redirect_away_from_robots_txt_is_kept_and_without_secrets() {
        let end = |url: &str| {
            Answer::default().redirected_to(url.as_bytes()).diverted_to().map(str::to_owned)
        };
        assert_eq!(end("https://www.a.example/robots.txt?v=2"), None);
        let signin = end("https://me:secret@a.example/signin?token=1&next=/robots.txt");
        assert_eq!(signin.as_deref(), Some("https://a.example/signin"));
    }
}
