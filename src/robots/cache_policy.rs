//! When to fetch again, and which answer to use meanwhile. Times are seconds on any steady clock.

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Serve {
    /// The latest answer. If that was a failure, everything is blocked.
    Latest,
    LastGood,
    NoFile,
}

/// The history of one origin's fetches.
#[derive(Clone, Copy, Debug)]
pub struct Freshness {
    pub fetch_at: f64,
    /// In a row.
    pub failures: u32,
    failing_since: f64,
    has_good_copy: bool,
}

impl Default for Freshness {
    fn default() -> Self {
        Freshness { fetch_at: f64::MIN, failures: 0, failing_since: 0.0, has_good_copy: false }
    }
}

impl Freshness {
    /// After a file, or a sure sign that there is none, arrived with this `Cache-Control` header.
    pub fn after_answer(now: f64, cache_control: &str) -> Freshness {
        let lifetime = max_age(cache_control).map_or(DAY, |age| age.clamp(MINUTE, DAY));
        Freshness { fetch_at: now + lifetime, has_good_copy: true, ..Freshness::default() }
    }

    pub fn after_failure(self, now: f64) -> Freshness {
        let back_off = f64::from(1 << self.failures.min(10)).min(10.0 * MINUTE);
        Freshness {
            fetch_at: now + back_off,
            failures: self.failures.saturating_add(1),
            failing_since: if self.failures == 0 { now } else { self.failing_since },
            ..self
        }
    }

    /// Google's timeline for an outage.
    pub fn serve(self, now: f64) -> Serve {
        let outage = now - self.failing_since;
        if self.failures == 0 || outage < 12.0 * HOUR {
            Serve::Latest
        } else if self.has_good_copy && outage < 30.0 * DAY {
            Serve::LastGood
        } else {
            Serve::NoFile
        }
    }
}

fn max_age(cache_control: &str) -> Option<f64> {
    let mut directives = cache_control.split(',').filter_map(|part| part.split_once('='));
    let (_, seconds) = directives.find(|(name, _)| name.trim().eq_ignore_ascii_case("max-age"))?;
    seconds.trim().trim_matches('"').parse::<u32>().ok().map(f64::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_kept_between_a_minute_and_a_day() {
        let headers = ["", "public, Max-Age=600", "max-age=0", "max-age=9999999", "s-maxage=5"];
        let kept = headers.map(|header| Freshness::after_answer(0.0, header).fetch_at);
        assert_eq!(kept, [DAY, 600.0, MINUTE, DAY, DAY]);
    }

    #[test]
    fn retries_back_off_to_ten_minutes() {
        let fail = |state: &Freshness| Some(state.after_failure(0.0));
        let states = std::iter::successors(Some(Freshness::default()), fail).skip(1);
        let waits: Vec<_> = states.take(40).map(|state| state.fetch_at).collect();
        assert_eq!((&waits[..3], waits[39]), (&[1.0, 2.0, 4.0][..], 600.0));
    }

    #[test]
    fn an_outage_follows_googles_timeline() {
        let times = [11.0 * HOUR, 13.0 * HOUR, 31.0 * DAY];
        let serve = |state: Freshness| {
            times.map(|now| state.after_failure(0.0).after_failure(now).serve(now))
        };
        let with_copy = Freshness::after_answer(-DAY, "");
        assert_eq!(serve(with_copy), [Serve::Latest, Serve::LastGood, Serve::NoFile]);
        assert_eq!(serve(Freshness::default()), [Serve::Latest, Serve::NoFile, Serve::NoFile]);
    }
}
