//! Crawlers, by what a site loses when it blocks them.

use crate::crawlers::{Agent, Crawler, SEARCH_CRAWLERS};

/// The most valuable come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Audience {
    /// Google and Bing.
    WebSearch,
    /// The crawlers that check the landing pages of the site's own ads.
    AdChecks,
    /// AdSense, which reads a page to choose the ads that it shows there.
    AdIncome,
    Shopping,
    ImageSearch,
    LinkPreviews,
    OtherSearch,
    /// AI search, and assistants that fetch a page for a user.
    AiAnswers,
    AiTraining,
    SeoTools,
    Others,
}

impl Audience {
    pub fn of(agent: &Agent) -> Audience {
        agent.crawler.map_or(Audience::Others, Audience::of_crawler)
    }

    pub fn of_crawler(crawler: &Crawler) -> Audience {
        match (crawler.name, crawler.purpose) {
            (name, _) if SEARCH_CRAWLERS.contains(&name) => Audience::WebSearch,
            ("Googlebot-Image", _) => Audience::ImageSearch,
            ("Mediapartners-Google", _) => Audience::AdIncome,
            ("AdsBot-Google" | "AdsBot-Google-Mobile" | "AdIdxBot", _) => Audience::AdChecks,
            // These two collect data for other companies, whatever else they do.
            ("Diffbot" | "Diffbot-User", _) => Audience::Others,
            _ if crawler.is_in("ai-training") => Audience::AiTraining,
            (_, "ai-training" | "control-token") => Audience::AiTraining,
            (_, "shopping") => Audience::Shopping,
            (_, "link-preview") => Audience::LinkPreviews,
            (_, "search" | "group-name") => Audience::OtherSearch,
            (_, "ai-search") => Audience::AiAnswers,
            _ if crawler.is_search_helper() => Audience::Others,
            (_, "user-fetch") if crawler.is_in("user-fetch") => Audience::AiAnswers,
            (_, "seo") => Audience::SeoTools,
            _ => Audience::Others,
        }
    }

    /// Whether blocking it costs anything. To block the others is a choice, and only a fact.
    pub fn has_value(self) -> bool {
        self <= Audience::AiAnswers
    }

    pub fn name(self) -> &'static str {
        match self {
            Audience::WebSearch => "web-search",
            Audience::AdChecks => "ad-checks",
            Audience::AdIncome => "ad-income",
            Audience::Shopping => "shopping",
            Audience::ImageSearch => "image-search",
            Audience::LinkPreviews => "link-previews",
            Audience::OtherSearch => "other-search",
            Audience::AiAnswers => "ai-answers",
            Audience::AiTraining => "ai-training",
            Audience::SeoTools => "seo-tools",
            Audience::Others => "others",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Audience::*;
    use super::*;

    #[test]
    fn a_crawler_is_worth_what_it_brings() {
        let cases = [
            ("googlebot", WebSearch),
            ("DuckDuckBot", OtherSearch),
            ("facebookexternalhit", LinkPreviews),
            ("ChatGPT-User", AiAnswers),
            ("Google-Extended", AiTraining),
            ("CCBot", AiTraining),
            ("AhrefsBot", SeoTools),
            ("Google-Site-Verification", Others),
            ("Nutch", Others),
        ];
        for (name, audience) in cases {
            assert_eq!(Audience::of(&Agent::named(name)), audience, "{name}");
        }
    }
}
