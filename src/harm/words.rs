//! An effect, in words that a site's owner knows.

use super::class::importance;
use super::{Audience, Cause, Effect, Extent};
use crate::crawlers::brand;

impl Effect {
    /// Such as "blocks Google, Bing and most other crawlers from the whole site".
    pub fn clause(&self) -> String {
        if self.remains {
            format!("opens the site, but still blocks {} from {}", self.who(), self.what())
        } else if self.blocks {
            format!("blocks {} from {}", self.who(), self.what())
        } else {
            format!("opens {} to {}", self.what(), self.who())
        }
    }

    pub fn who(&self) -> String {
        who(&self.crawlers)
    }

    fn what(&self) -> String {
        let patterns: Vec<_> = self.causes.iter().map(|cause| cause.pattern.clone()).collect();
        let exceptions = || listed(&self.exceptions, "more");
        match self.harm.extent {
            Extent::WholeSite if self.blocks => "the whole site".into(),
            Extent::WholeSite => "the site".into(),
            Extent::AllButFewFiles => format!("the whole site except {}", exceptions()),
            Extent::AllButSections => {
                format!("the home page and all else that is not under {}", exceptions())
            }
            Extent::AllButHomeAndSections => format!("everything except {}", exceptions()),
            Extent::EveryFolder => "every page that is in a folder".into(),
            Extent::HomePage => "the home page".into(),
            Extent::ListedPages => format!("{} of the listed URLs", with_commas(self.pages())),
            Extent::PageFiles => "stylesheets or scripts that pages need".into(),
            Extent::Sitemap => "the site's sitemap".into(),
            Extent::Images => "the site's images".into(),
            Extent::CommonEnding => format!("every URL that matches {}", listed(&patterns, "more")),
            Extent::OtherUrls if patterns == ["/$"] => "the home page".into(),
            Extent::OtherUrls if patterns == ["/"] => "the rest of the site".into(),
            Extent::OtherUrls if patterns.iter().any(|pattern| pattern == "/$") => {
                let others: Vec<_> = patterns.into_iter().filter(|one| one != "/$").collect();
                format!("the home page and URLs that match {}", listed(&others, "more"))
            }
            Extent::OtherUrls | Extent::Routine => {
                format!("URLs that match {}", listed(&patterns, "more"))
            }
        }
    }

    /// A sentence on what the owner loses or risks.
    pub fn cost(&self) -> &'static str {
        let Effect { harm, blocks, .. } = self;
        if !blocks {
            return match harm.audience {
                Audience::WebSearch if harm.extent == Extent::WholeSite => {
                    "Search can now list the site."
                }
                Audience::WebSearch => "Search engines may now list those URLs.",
                Audience::AiTraining => "That content may now be collected to train AI.",
                _ => "That costs no traffic.",
            };
        }
        match (harm.audience, harm.extent) {
            (_, Extent::Routine) => {
                "That is what robots.txt is for, and does no harm unless it also catches other pages."
            }
            (Audience::WebSearch, extent) => self.cost_in_web_search(extent),
            (Audience::AdChecks, _) => "Ads that lead there cannot be checked, and may be refused.",
            (Audience::AdIncome, _) => {
                "If the site shows AdSense ads there, it earns less from them."
            }
            (Audience::Shopping, _) => "Any products there may drop out of Google Shopping.",
            (Audience::ImageSearch, Extent::Images) if self.causes.iter().any(is_for_folder) => {
                "That costs visits from image search, and hides any PDFs or stylesheets there too."
            }
            (Audience::ImageSearch, _) => "That costs visits from image search.",
            (Audience::LinkPreviews, _) => "Links that people share there may get no preview.",
            (Audience::OtherSearch, _) if self.crawlers == ["Googlebot-News"] => {
                "That costs the visits that Google News brings."
            }
            (Audience::OtherSearch, _) if self.is_for("*") => {
                "That can cost visits from other search engines, link previews and AI answers."
            }
            (Audience::OtherSearch, _) => "That costs the visits that those search engines bring.",
            (Audience::AiTraining, _) if self.is_for("Google-Extended") => {
                "That is a choice, and costs no search traffic. Gemini's answers will not use it either."
            }
            (Audience::Others, _) if self.is_for("Google-InspectionTool") => {
                "That costs no traffic, but Search Console's live tests cannot fetch those pages."
            }
            (Audience::AiAnswers, _) => "AI assistants are then less likely to read or cite it.",
            (Audience::AiTraining | Audience::SeoTools | Audience::Others, _) => {
                "That is a choice, and costs no traffic."
            }
        }
    }

    fn cost_in_web_search(&self, extent: Extent) -> &'static str {
        match extent {
            _ if extent.shuts_out() && !self.is_for("Googlebot") => {
                "That costs the site its traffic from Bing, and from the searches built on Bing."
            }
            _ if extent.shuts_out() => "That costs the site its search traffic.",
            Extent::HomePage => {
                "Search finds other pages from there, and takes the site's name from it."
            }
            Extent::ListedPages => "Those pages lose their search traffic.",
            Extent::CommonEnding => {
                "On many sites that is nearly every page, and most search traffic."
            }
            Extent::Sitemap => "Search then cannot read it, and finds new pages more slowly.",
            Extent::PageFiles => "Search then sees broken pages, and may rank them lower.",
            _ if extent.is_site_wide() => "On most sites that costs most of the search traffic.",
            _ => "A page that is blocked loses its search traffic.",
        }
    }
}

/// The crawlers by who they are. Beside Google or Bing, others are not named.
pub fn who(crawlers: &[String]) -> String {
    let audiences = || crawlers.iter().map(|name| importance(name).0);
    let audience = audiences().min().unwrap_or(Audience::Others);
    let has = |name: &str| crawlers.iter().any(|crawler| crawler == name);
    let mut names: Vec<String> = match audience {
        Audience::WebSearch => {
            let engines = [("Googlebot", "Google"), ("bingbot", "Bing")];
            let engines = engines.iter().filter(|(crawler, _)| has(crawler));
            engines.map(|(_, engine)| engine.to_string()).collect()
        }
        _ if crawlers == ["*"] => return "any crawler that the file does not name".into(),
        _ if has("*") => return "most crawlers other than Google and Bing".into(),
        _ => crawlers.iter().map(|name| label(name)).collect(),
    };
    if has("*") {
        names.push("most other crawlers".into());
    }
    let is_one_kind = audiences().all(|other| other == audience);
    listed(&names, others_of(if is_one_kind { audience } else { Audience::Others }))
}

fn is_for_folder(cause: &Cause) -> bool {
    !cause.pattern.contains('.')
}

fn label(name: &str) -> String {
    match name {
        "Googlebot-Image" => "Google Images".into(),
        "Googlebot-News" => "Google News".into(),
        "Storebot-Google" => "Google Shopping".into(),
        "Mediapartners-Google" => "Google AdSense".into(),
        "facebookexternalhit" => "Facebook's link previews".into(),
        "Twitterbot" => "X's link previews".into(),
        // That "Google" is blocked would be read as news of Googlebot.
        _ if brand(name.as_bytes()).is_some() => format!("any crawler called '{name}'"),
        _ => name.into(),
    }
}

fn others_of(audience: Audience) -> &'static str {
    match audience {
        Audience::LinkPreviews => "other link previews",
        Audience::OtherSearch => "other search crawlers",
        Audience::AiAnswers => "other AI search crawlers and assistants",
        Audience::AiTraining => "other AI training crawlers",
        Audience::SeoTools => "other SEO tools",
        _ => "other crawlers",
    }
}

/// Three names at most, or else two and a count of the `others`.
fn listed(names: &[String], others: &str) -> String {
    match names {
        [] => String::new(),
        [only] => only.clone(),
        [first, last] => format!("{first} and {last}"),
        [first, second, last] => format!("{first}, {second} and {last}"),
        [first, second, rest @ ..] => {
            format!("{first}, {second} and {} {others}", with_commas(rest.len()))
        }
    }
}

fn with_commas(count: usize) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", with_commas(count / 1000), count % 1000),
    }
}
