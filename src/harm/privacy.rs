//! URLs and rules whose names suggest that no searcher is meant to find them.

use super::routine::{is_behind_login, is_cart_or_login, leading_segment, normalised};

/// A folder with one of these names is private, also with a number or one of the `COPY_WORDS`
/// after it.
#[rustfmt::skip]
const PRIVATE_WORDS: &[&str] = &[
    "backup", "backups", "db", "dump", "dumps", "internal", "intern", "secret", "confidential",
    "invoices", "rechnungen", "factures", "facturas", "fatture", "facturen", "staging", "preview",
    "export", "exports", "private", "privat",
];
#[rustfmt::skip]
const COPY_WORDS: &[&str] =
    &["old", "new", "files", "data", "docs", "db", "dump", "dumps", "hr", "site", "shop", "area"];
/// A rule for one of these is also there for such names as `/test2/`, `/devsite/` and `/dev.zip`.
const WORKSHOPS: &[&str] = &["test", "dev", "tmp", "temp", "old", "beta", "demo", "stage", "draft"];
/// What a site keeps about its people is mostly under one of these, or its plural.
#[rustfmt::skip]
const PEOPLE: &[&str] = &[
    "member", "client", "customer", "user", "profile", "staff", "employee", "patient", "student",
    "portal", "dashboard", "intranet", "extranet", "invoice", "kunde", "kunden", "mitglieder",
];
/// With one of these after it, a private word keeps its sense, as in `members` and `devel`.
#[rustfmt::skip]
const KIN_ENDINGS: &[&str] = &[
    "s", "list", "settings", "info", "login", "panel", "el", "elop", "elopment", "orary",
    "istration", "istrator", "sarea", "slist", "sonly",
];
/// Where WordPress's form plug-ins keep what visitors send in.
const FORM_UPLOADS: &[&str] = &["gravity-forms", "wpforms", "wpcf7-uploads", "ninja-forms"];
/// A table with one of these in its name is likely to list people.
#[rustfmt::skip]
const RECORDS: &[&str] = &[
    "members", "clients", "customers", "users", "staff", "employees", "patients", "students",
    "orders", "invoices", "subscribers", "leads", "payroll", "kunden", "bestellungen",
];
const PRIVATE_ENDINGS: &[&str] =
    &["sql", "sqlite", "sqlite3", "db", "dump", "mdb", "accdb", "bak", "env", "log"];
/// Tables and archives are public on many sites, so their ending alone cannot tell.
const TABLE_ENDINGS: &[&str] = &["csv", "tsv", "xls", "xlsx", "xlsm", "xlsb", "ods", "parquet"];
const ARCHIVE_ENDINGS: &[&str] = &["zip", "gz", "bz2", "xz", "zst", "7z", "rar", "tar", "tgz"];

/// Whether unseen addresses that start as the pattern does may well be private too.
pub fn guards_privacy(pattern: &[u8]) -> bool {
    let text = normalised(pattern);
    let name = leading_segment(&text);
    // `leading_segment` passes over `/customer/`, which may be all of the pattern.
    let folder = if name.is_empty() { text.trim_matches(['/', '*']) } else { name };
    is_behind_login(name)
        || WORKSHOPS.contains(&name)
        || PEOPLE.contains(&folder.strip_suffix('s').unwrap_or(folder))
        || looks_private(pattern)
}

/// Whether the path only goes on with the word that ends the pattern, and keeps its sense.
pub fn is_kin(pattern: &[u8], path: &[u8]) -> bool {
    let rest = normalised(path.strip_prefix(pattern).unwrap_or_default());
    let ending = rest.split(|character: char| !character.is_ascii_alphabetic()).next();
    // `/testing/` is a workshop, but `/accounting-software` is a product.
    rest.split('/').next() == Some("ing") || ending.is_some_and(keeps_sense)
}

/// Whether a private word is still private with this after it.
fn keeps_sense(word: &str) -> bool {
    KIN_ENDINGS.contains(&word) || names_a_copy(word)
}

fn names_a_copy(word: &str) -> bool {
    [COPY_WORDS, PRIVATE_WORDS, WORKSHOPS].iter().any(|some| some.contains(&word))
}

/// `pattern` is that of the rule that blocks the path.
pub fn looks_private_under(pattern: &[u8], path: &[u8]) -> bool {
    let is_table = has_ending(path, TABLE_ENDINGS);
    let is_data = is_data_file(path) || has_ending(path, &["json"]);
    let is_telling_rule =
        || (is_data && guards_privacy(pattern)) || (is_table && is_cart_or_login(pattern));
    looks_private(path)
        || (is_table && names_records(path))
        || (is_telling_rule() && is_meant_for(pattern, path))
}

/// `/dev` is meant for `/dev/`, `/dev2/` and `/dev-backup/`, but not for `/developers/`.
fn is_meant_for(pattern: &[u8], path: &[u8]) -> bool {
    let rest = normalised(path.strip_prefix(pattern).unwrap_or_default());
    let name = rest.split(['/', '.']).next().unwrap_or_default();
    let mut words = name.split(|character: char| !character.is_ascii_alphabetic());
    pattern.ends_with(b"/") || words.all(|word| matches!(word, "" | "ing") || keeps_sense(word))
}

/// Whether it is a database, a table, an archive or the like, and so no page.
pub fn is_data_file(path: &[u8]) -> bool {
    [PRIVATE_ENDINGS, TABLE_ENDINGS, ARCHIVE_ENDINGS].iter().any(|some| has_ending(path, some))
}

fn names_records(path: &[u8]) -> bool {
    let name = file_name(path);
    let mut words = name.split(|character: char| !character.is_ascii_alphabetic());
    words.any(|word| RECORDS.contains(&word))
}

pub fn looks_private(path: &[u8]) -> bool {
    let text = normalised(path);
    let folders = text.split('?').next().unwrap_or_default();
    let name = leading_segment(folders);
    let mut words = name.split(|character: char| !character.is_ascii_alphabetic());
    let first = words.next().unwrap_or_default();
    // `/internal-doors/` is a shop's page, and `/test/` may be a magazine's.
    let has_no_other_sense = words.all(|word| word.is_empty() || names_a_copy(word));
    let is_workshop_copy = WORKSHOPS.iter().any(|workshop| match first.strip_prefix(workshop) {
        Some("") => first != name || folders.ends_with(".zip"),
        Some(rest) => names_a_copy(rest),
        None => false,
    });
    let after_uploads = folders.split("/uploads/").nth(1).and_then(|rest| rest.split('/').next());
    (has_no_other_sense && (PRIVATE_WORDS.contains(&first) || is_workshop_copy))
        || after_uploads.is_some_and(|folder| FORM_UPLOADS.contains(&folder))
        || has_ending(path, PRIVATE_ENDINGS)
}

/// An archive also has the ending of what it holds, as `db.sql.gz` has.
fn has_ending(path: &[u8], endings: &[&str]) -> bool {
    let name = file_name(path);
    let Some((_, all_endings)) = name.split_once('.') else { return false };
    let mut from_last = all_endings.rsplit('.');
    let deciding = from_last.find(|one| endings.contains(one) || !ARCHIVE_ENDINGS.contains(one));
    deciding.is_some_and(|ending| endings.contains(&ending))
}

fn file_name(path: &[u8]) -> String {
    let text = normalised(path);
    let folders = text.split('?').next().unwrap_or_default();
    folders.rsplit('/').next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_private_word_may_have_an_everyday_sense() {
        for path in ["/internal_hr/pay.xlsx", "/backup_2023/", "/test2/", "/dev.zip", "/a/b.sql"] {
            assert!(looks_private(path.as_bytes()), "{path}");
        }
        for path in ["/devsite/", "/testshop/a", "/rechnungen/1.pdf", "/a/uploads/gravity_forms/b"]
        {
            assert!(looks_private(path.as_bytes()), "{path}");
        }
        for path in ["/devbackup/", "/devtest/notes", "/dev-backup/", "/staging-test/"] {
            assert!(looks_private(path.as_bytes()), "{path}");
        }
        for path in ["/internal-doors/", "/private-tours", "/test/", "/testimonials", "/a.csv"] {
            assert!(!looks_private(path.as_bytes()), "{path}");
        }
    }

    #[test]
    fn a_data_file_is_private_under_a_rule_for_what_is_private() {
        assert!(looks_private_under(b"/export", b"/export-customers.csv"));
        assert!(!looks_private_under(b"/export", b"/exporters-guide"));
        assert!(!looks_private_under(b"/price", b"/price-list.csv"));
        for name in
            ["a.sqlite", "a.sql.bz2", "a.DUMP", "a.ods", "a.tsv.gz", "a.tar.xz", "a.xlsm?v=1"]
        {
            assert!(looks_private_under(b"/admin/", format!("/admin/{name}").as_bytes()), "{name}");
        }
        assert!(!looks_private_under(b"/admin/", b"/admin/db.php"));
    }

    #[test]
    fn a_table_is_private_in_a_cart_or_if_it_is_named_for_people() {
        for (rule, path, expected) in [
            ("/cart", "/cart/a.xlsx", true),
            ("/cart", "/cart-export/a.csv", true),
            ("/files/", "/files/customers_2026.xlsx", true),
            ("/cart", "/cartridges/prices.xlsx", false),
            ("/cart", "/cart.json", false),
            ("/dev", "/devel2/a.zip", true),
            ("/dev", "/developers/sdk.zip", false),
            ("/admin", "/administration-courses/prices.xlsx", false),
            ("/files/", "/files/order-form.xlsx", false),
            ("/files/", "/files/how.sql.works.html", false),
        ] {
            assert_eq!(looks_private_under(rule.as_bytes(), path.as_bytes()), expected, "{path}");
        }
    }
}
