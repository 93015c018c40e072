//! What an HTTP answer for /robots.txt means.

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
    /// From the last status, after any redirects that could be followed. `None` is no answer.
    pub fn of(status: Option<u16>) -> Availability {
        match status {
            Some(200..=299) => Availability::Parsed,
            Some(status @ 300..=499) if status != 429 => Availability::NoFile,
            _ => Availability::Unreachable,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Availability::Parsed => "parsed",
            Availability::NoFile => "no-robots-file",
            Availability::Unreachable => "unreachable",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub status: Option<u16>,
    /// Why there was no answer, or why its body could not be read.
    pub error: Option<String>,
    /// The outage has lasted so long that the site counts as having no file.
    pub given_up: bool,
}

impl Answer {
    /// What someone else's client or an archive got. We cannot follow its redirect, have no copy to
    /// renew, and did not choose its proxy, so none of those may pass for "there is no file".
    pub fn handed_over(status: Option<u16>) -> Answer {
        let error = match status {
            Some(304) => Some("HTTP 304, but there is no stored copy".to_owned()),
            Some(status @ 300..=399) => {
                Some(format!("HTTP {status}, and the redirect was not followed"))
            }
            Some(407) => Some("HTTP 407: the proxy refused the request".to_owned()),
            _ => None,
        };
        Answer { status, error, given_up: false }
    }

    pub fn availability(&self) -> Availability {
        if self.given_up {
            return Availability::NoFile;
        }
        Availability::of(self.status.filter(|_| self.error.is_none()))
    }

    pub fn cause(&self) -> String {
        match (&self.error, self.status) {
            (Some(error), _) => crate::syntax::escape_for_display(error.as_bytes()),
            (None, Some(status)) => format!("HTTP {status}"),
            (None, None) => "no answer".to_owned(),
        }
    }
}
