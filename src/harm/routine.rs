//! URLs that robots.txt is there to block: carts, logins, site search, and sorted or filtered lists.

use super::trim_end;

// These lists hold whole segments of a path, less any ending such as `.php`, with `_` read as `-`.

#[rustfmt::skip]
const CARTS: &[&str] = &[
    "cart", "carts", "basket", "shopping-cart", "shoppingcart", "add-to-cart", "checkout",
    "checkouts", "wishlist", "warenkorb", "kasse", "merkzettel", "panier", "carrito", "carrello",
    "carrinho", "winkelwagen", "koszyk", "varukorg",
];

#[rustfmt::skip]
const SIGN_INS: &[&str] =
    &["login", "log-in", "signin", "sign-in", "connexion", "wp-login", "password"];

/// What lies behind a login, and the machinery of a site.
#[rustfmt::skip]
const BACK_ROOMS: &[&str] = &[
    "logout", "my-account", "myaccount", "mein-konto", "mon-compte", "wp-admin", "typo3", "cgi-bin",
    "xmlrpc",
];

/// WordPress and WooCommerce have these at any depth.
#[rustfmt::skip]
const AT_ANY_DEPTH: &[&str] =
    &["feed", "trackback", "wc-logs", "woocommerce-uploads", "woocommerce-transient-files"];

/// A routine segment may stand behind these. Behind any other, such as `/products/`, it is a name.
const OUTER_FOLDERS: &[&str] = &["index", "user", "users", "customer", "auth", "shop", "store"];

/// On some sites these are sections with real pages, as `/accounts/` is at a bank.
#[rustfmt::skip]
const OTHER_SEGMENTS: &[&str] = &[
    "account", "accounts", "orders", "signup", "sign-up", "register", "anmelden", "admin",
    "administrator", "search", "searchresults", "search-results", "catalogsearch", "suche",
    "recherche", "buscar", "zoeken", "thank-you", "thankyou", "order-received", "checkout-success",
    "account-settings",
];

/// Whole names of parameters.
#[rustfmt::skip]
const PARAMETERS: &[&str] = &[
    "q", "s", "query", "search", "sort", "sortby", "sort-by", "sorting", "order", "orderby", "dir",
    "limit", "per-page", "price", "min-price", "max-price", "color", "colour", "size",
    "add-to-cart", "add-to-wishlist", "replytocom", "sid", "sessionid", "phpsessid", "jsessionid",
    "gclid", "fbclid",
];
const PARAMETER_PREFIXES: &[&str] = &["filter", "facet", "utm-", "product-list-"];

/// Scripts that a platform's own robots.txt blocks, and that no page needs to be drawn.
const PLATFORM_FILES: &[&str] = &[
    // Shopify's tracking pixels and its checkout.
    "/cdn/wpm/",
    "/wpm@",
    "/web-pixels",
    "/checkouts/",
    "/.well-known/shopify/",
    // Cloudflare's challenges and statistics. Its resized images are needed.
    "/cdn-cgi/challenge-platform/",
    "/cdn-cgi/scripts/",
    "/cdn-cgi/zaraz/",
];

/// Whether a path, or a rule's pattern, names a cart, a login, a search, a sorting or a filter.
pub fn is_routine(path: &[u8]) -> bool {
    let text = normalised(path);
    let (folders, query) = text.split_once('?').unwrap_or((&text, ""));
    let leading = leading_segment(folders);
    [CARTS, SIGN_INS, BACK_ROOMS, OTHER_SEGMENTS].iter().any(|names| names.contains(&leading))
        || folders.split('/').any(|segment| AT_ANY_DEPTH.contains(&stem(segment)))
        || query.split('&').any(has_routine_parameter)
        // A pattern such as `/*sort=` has a parameter, but no `?`.
        || (folders.contains('=') && folders.split('&').any(has_routine_parameter))
}

/// These have no page that searchers look for, whatever a few clicks may suggest.
pub fn is_cart_or_login(path: &[u8]) -> bool {
    let text = normalised(path);
    let leading = leading_segment(text.split('?').next().unwrap_or_default());
    [CARTS, SIGN_INS, BACK_ROOMS].iter().any(|names| names.contains(&leading))
}

/// Whether the name is that of a login, or of what lies behind one.
pub(super) fn is_behind_login(name: &str) -> bool {
    name.starts_with("account")
        || name.starts_with("admin")
        || [SIGN_INS, BACK_ROOMS, &["orders"]].iter().any(|names| names.contains(&name))
}

/// Whether a rule for a bare word, such as `/*order`, finds it in the name of a sorting or filter.
pub fn is_in_routine_parameter(pattern: &[u8], path: &[u8]) -> bool {
    if !pattern.contains(&b'*') || !path.contains(&b'?') {
        return false;
    }
    let (pattern, path) = (normalised(pattern), normalised(path));
    let word = pattern.trim_end_matches(['*', '=']).rsplit('*').next().unwrap_or_default();
    let mut parameters = path.split(['?', '&']).skip(1);
    word.len() > 3
        && parameters.any(|one| name_of(one).contains(word) && has_routine_parameter(one))
}

pub fn is_sign_in(path: &[u8]) -> bool {
    let text = normalised(path);
    let folders = text.split('?').next().unwrap_or_default().trim_end_matches('/');
    SIGN_INS.contains(&stem(folders.rsplit('/').next().unwrap_or_default()))
}

pub(super) fn normalised(path: &[u8]) -> String {
    let plain = |&byte: &u8| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    let bytes = trim_end(path, b"$").iter().map(plain).collect();
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// The first segment that is no language, number or wildcard, and none of the `OUTER_FOLDERS`.
pub(super) fn leading_segment(folders: &str) -> &str {
    let is_outer = |name: &&str| {
        is_language(name.as_bytes())
            || name.bytes().all(|byte| byte.is_ascii_digit())
            || OUTER_FOLDERS.contains(name)
    };
    folders.split('/').map(stem).find(|name| !is_outer(name)).unwrap_or_default()
}

/// Whether a folder's name has the form of a language's code, such as `de` or `en-gb`.
pub fn is_language(name: &[u8]) -> bool {
    matches!(name, [_, _] | [_, _, b'-' | b'_', _, _])
}

/// A wildcard before a word stays, since `/*cart` also matches `/go-cart`.
fn stem(segment: &str) -> &str {
    segment.split('.').next().unwrap_or_default().trim_end_matches('*')
}

/// Behind a wildcard a short name is no whole word: `*s=` also matches `products=`.
fn has_routine_parameter(parameter: &str) -> bool {
    let mut parts = parameter.split('*');
    let first = parts.next().map(name_of).into_iter();
    let mut names = first.chain(parts.map(name_of).filter(|name| name.len() > 3));
    names.any(|name| {
        PARAMETERS.contains(&name) || PARAMETER_PREFIXES.iter().any(|start| name.starts_with(start))
    })
}

fn name_of(parameter: &str) -> &str {
    parameter.split(['=', '[', '%']).next().unwrap_or_default()
}

/// Whether the file is one that its platform keeps crawlers from by design.
pub fn is_blocked_on_purpose(path: &[u8]) -> bool {
    PLATFORM_FILES.iter().any(|start| path.starts_with(start.as_bytes()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_routine() {
        for path in ["/cart", "/nl/basket/1", "/wp-login.php", "/*sort_by=", "/a?x=1&Filter.v=2"] {
            assert!(is_routine(path.as_bytes()), "{path}");
        }
        for path in ["*/cart/*", "/en-gb/user/login", "/blog/a/feed/", "/*?s=", "/*&q="] {
            assert!(is_routine(path.as_bytes()), "{path}");
        }
        for path in ["/*cart*", "/*search*", "/*?*s=", "/products/shopping-cart"] {
            assert!(!is_routine(path.as_bytes()), "{path}");
        }
        for path in ["/", "/cartoons", "/basketball/", "/search-engines", "/a?page=2", "/*r="] {
            assert!(!is_routine(path.as_bytes()), "{path}");
        }
    }
}
