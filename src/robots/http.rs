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
