from collections.abc import Callable, Iterable, Sequence
from typing import Any, Final, Literal, Protocol, Self, TypeAlias, TypeVar, final, type_check_only

from typing_extensions import CapsuleType, disjoint_base

from ._types import Access, Dialect, FailureKind, RuleState, Severity, Text, Url, UrlObject

_Value = TypeVar("_Value")
_Urls: TypeAlias = Iterable[object] | Columns
_FailureParts: TypeAlias = tuple[FailureKind, str]
_Source: TypeAlias = RobotsFile | SiteSet | Fetched

@type_check_only
class _Failure(Protocol):
    @property
    def is_ours(self) -> bool: ...

@type_check_only
class _Response(Protocol):
    @property
    def failed_on_our_side(self) -> bool: ...
    @property
    def status(self) -> int | None: ...
    @property
    def failure(self) -> _Failure | None: ...
    @property
    def given_up(self) -> bool: ...
    @property
    def redirects(self) -> tuple[str, ...]: ...
    @property
    def outage(self) -> str | None: ...
    @property
    def outcome(self) -> str: ...

VERSION: str
SETS: list[str]
PROBLEM_COLUMN: Final[str]
SAMPLE_LINES: Final[int]
URL_HEADINGS: Final[list[str]]
VERDICT_HEADINGS: Final[list[str]]
MAX_REDIRECTS: int
SITEMAP_BYTES: int

class OutOfScopeError(ValueError): ...
class EditError(ValueError): ...
class LayoutError(ValueError): ...
class Extensible: ...

# src/bindings/file.rs

@disjoint_base
class RobotsFile(Extensible):
    def __new__(
        cls,
        content: Text,
        url: Url | None = None,
        dialect: Dialect = "google",
        response: _Response | None = None,
        name: str | None = None,
        fetched_at: float | None = None,
    ) -> Self: ...
    def can_fetch(self, url: Url, user_agent: Text) -> bool: ...
    def check(self, url: Url, user_agent: Text) -> Verdict: ...
    def access(self, user_agent: Text) -> Access | Literal["unknown"]: ...
    def crawl_delay(self, user_agent: Text) -> float | None: ...
    def request_interval(self, user_agent: Text) -> float | None: ...
    def content_signals(
        self, user_agent: Text, url: Url | None = None
    ) -> dict[str, bool | str]: ...
    content: Final[bytes]
    url: Final[str | None]
    name: Final[str | None]
    fetched_at: Final[float | None]
    dialect: Final[Dialect]
    @property
    def response(self) -> _Response | None: ...
    availability: Final[Literal["parsed", "no-robots-file", "unreachable"]]
    warning: Final[str | None]
    user_agents: Final[list[str]]
    sitemaps: Final[list[str]]
    licenses: Final[list[str]]
    clean_params: Final[list[str]]
    preferred_host: Final[str | None]

# src/bindings/fast_call.rs

def install_fast_call(instance: RobotsFile) -> None: ...
def has_fast_call(instance: RobotsFile) -> bool: ...
def note_retry(file: RobotsFile, at: float, clock: Callable[[], float]) -> None: ...

# src/bindings/url_objects.rs

def plain_url(url: _Value | UrlObject) -> _Value | str: ...

# src/bindings/verdict.rs

@disjoint_base
class Verdict(Extensible):
    def __new__(
        cls, robots: RobotsFile, url: Url, user_agent: Text, line: int | None = None
    ) -> Self: ...
    allowed: Final[bool]
    line: Final[int | None]
    rule: Final[str | None]
    reason: Final[
        Literal[
            "rule",
            "no-matching-rule",
            "no-matching-group",
            "no-robots-file",
            "unreachable",
            "robots-file-itself",
        ]
    ]
    retry_after: Final[float | None]
    grounds: Final[str]
    group: Final[str | None]
    via: Final[Literal["own", "fallback", "global"] | None]
    crawler: Final[str]
    url: Final[str]
    path: Final[str]
    @property
    def robots(self) -> RobotsFile: ...
    def __bool__(self) -> bool: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

def matching_rules(verdict: Verdict) -> list[RuleLine]: ...
def other_name_used(verdict: Verdict) -> str | None: ...
def user_agent_of(verdict: Verdict) -> Text: ...
def deciding_group_line(verdict: Verdict) -> int | None: ...
def verdict_effect(verdict: Verdict) -> Effect | None: ...
def operator_caveat(verdict: Verdict) -> str | None: ...

# src/bindings/contents.rs

@final
class RuleLine:
    line: Final[int]
    allow: Final[bool]
    pattern: Final[str]
    text: Final[str]

@final
class GroupLines:
    line: Final[int]
    user_agents: Final[list[str]]
    rules: Final[list[RuleLine]]

def groups(file: RobotsFile) -> list[GroupLines]: ...
def rule_columns(file: RobotsFile) -> Columns: ...

@final
class Size:
    bytes: Final[int]
    lines: Final[int]
    groups: Final[int]
    rules: Final[int]

def size(file: RobotsFile) -> Size: ...

@final
class SourceLine:
    number: Final[int]
    text: Final[str]
    comment: Final[str]
    is_user_agent: Final[bool]
    opens_group: Final[bool]

def source_lines(file: RobotsFile, numbers: Sequence[int]) -> list[SourceLine]: ...

@final
class Hours:
    start: Final[int]
    end: Final[int]

@final
class Rate:
    requests: Final[int]
    seconds: Final[int]
    hours: Final[Hours | None]

def request_rate(file: RobotsFile, user_agent: Text) -> Rate | None: ...
def visit_time(file: RobotsFile, user_agent: Text) -> Hours | None: ...

# src/bindings/catalogue.rs

def catalogue() -> Columns: ...

@final
class Identity:
    name: Final[str]
    names: Final[list[str]]
    purpose: Final[str | None]
    caveat: Final[str | None]
    ignores_crawl_delay: Final[bool]
    is_training_group: Final[bool]

def identify(user_agent: Text) -> Identity: ...
def crawlers_of_brand(name: Text) -> list[str]: ...
def listed_but_not_ai() -> list[str]: ...
def named_crawlers(
    names: Sequence[Text], files: Sequence[RobotsFile], for_edit: bool
) -> list[str]: ...

# src/bindings/access.rs

@final
class CrawlerAccess:
    crawler: Final[str]
    access: Final[Access | None]
    group: Final[str | None]
    reason: Final[str]
    versus_search: Final[str | None]
    purpose: Final[str | None]
    crawl_delay: Final[float | None]
    content_signals: Final[str | None]
    refuses_training_in_part: Final[bool]
    note: Final[str | None]

def access_by_crawler(file: RobotsFile, crawlers: Sequence[Text]) -> list[CrawlerAccess]: ...

@final
class SharedRefusal:
    is_whole_site: Final[bool]
    leaves_crawlers_in: Final[bool]

def shared_refusal(file: RobotsFile) -> SharedRefusal | None: ...

@final
class Audited:
    columns: Final[Columns]
    unfinished: Final[list[str]]

def audit_columns(
    sites: Sequence[Text], files: Sequence[RobotsFile | str], crawlers: Sequence[Text]
) -> Audited: ...

# src/bindings/diff.rs

@final
class AccessChange:
    before: Final[Access]
    after: Final[Access]

@final
class GroupChange:
    crawlers: Final[list[str]]
    access: Final[AccessChange | None]
    examples: Final[list[str]]

@final
class SettingChange:
    directive: Final[str]
    crawlers: Final[list[str]]
    before: Final[str | None]
    after: Final[str | None]

@final
class Changes:
    groups: Final[list[GroupChange]]
    settings: Final[list[SettingChange]]
    complete: Final[bool]

def diff(old: RobotsFile, new: RobotsFile, crawlers: Sequence[Text] | None) -> Changes: ...
def opt_out_loss(old: RobotsFile, new: RobotsFile) -> Literal["removed", "narrowed"] | None: ...
def unnamed_crawlers(old: RobotsFile, new: RobotsFile) -> list[str]: ...

@final
class FlipCause:
    urls: Final[int]
    added: Final[bool]
    weight: Final[float]
    first_row: Final[int]

@final
class Flips:
    rows: Final[list[int]]
    columns: Final[Columns]
    causes: Final[list[FlipCause]]

def uncovered_rows(old: RobotsFile, new: RobotsFile, urls: _Urls) -> list[int]: ...
def flipped(
    old: RobotsFile, new: RobotsFile, list: Columns, user_agent: Text, weights: str | None
) -> Flips: ...

# src/bindings/edit.rs

@final
class Edited:
    content: Final[bytes]
    changed: Final[list[str]]
    followers: Final[list[str]]
    only_by_cloudflare: Final[list[str]]
    only_by_global: Final[list[str]]
    search_block: Final[Effect | None]
    refusal_that_blocks_search: Final[tuple[int, str] | None]
    missed_search: Final[list[str]]
    invitation: Final[tuple[int, str] | None]
    opt_out: Final[Literal["changed", "unchanged", "absent", "disagrees", "withheld"] | None]

@final
class Unblocked:
    content: Final[bytes]
    removed: Final[list[str]]
    followers: Final[list[str]]
    removed_opt_out: Final[bool]

@final
class LearntRule:
    pattern: Final[str]
    caught: Final[int]
    example: Final[str | None]
    is_general: Final[bool]

@final
class Learnt:
    edited: Final[Edited]
    rules: Final[list[LearntRule]]
    junk: Final[int]
    kept: Final[int | None]
    kept_elsewhere: Final[int]
    left_out: Final[list[str]]
    blocked_already: Final[int]
    inseparable: Final[list[str]]
    kept_but_blocked: Final[list[str]]

@final
class Tidied:
    content: Final[bytes]
    removals: Final[list[tuple[int, str, str]]]

@type_check_only
class _Whom(Protocol):
    @property
    def headers(self) -> Sequence[Text] | None: ...
    @property
    def has_opt_out(self) -> bool: ...

def opt_out_answers(content: bytes, permitted: bool) -> bool: ...
def set_verdict(file: RobotsFile, crawlers: _Whom, pattern: Text, allow: bool) -> Edited: ...
def unblock(file: RobotsFile, crawlers: _Whom) -> Unblocked: ...
def block_urls(file: RobotsFile, crawlers: _Whom, junk: _Urls, keep: _Urls | None) -> Learnt: ...
def tidy(file: RobotsFile) -> Tidied: ...
def rule_changes(old: RobotsFile, new: bytes) -> tuple[list[tuple[int, str]], list[str]]: ...
def managed_lines(content: bytes) -> tuple[int, int]: ...
def changes_managed_block(old: bytes, new: bytes) -> bool: ...
def first_alike(file: RobotsFile, crawlers: Sequence[Text]) -> list[int]: ...
def counterexample(
    file: RobotsFile, user_agent: Text, pattern: Text, allow: bool
) -> tuple[str | None, bool]: ...
def distinct_crawlers(file: RobotsFile) -> list[str]: ...

# src/bindings/lint.rs

@final
class Finding:
    code: Final[str]
    rank: Final[float]
    blocks_search: Final[bool]
    severity: Final[Severity]
    line: Final[int | None]
    column: Final[int | None]
    end_column: Final[int | None]
    message: Final[str]
    help: Final[str]
    fix: Final[str | None]
    fix_is_safe: Final[bool]
    def fixed_content(self) -> bytes | None: ...
    def snippet(self, name: str, coloured: bool) -> str: ...

@final
class Omitted:
    code: Final[str]
    severity: Final[Severity]
    count: Final[int]

@final
class Findings:
    listed: Final[list[Finding]]
    omitted: Final[list[Omitted]]
    complete: Final[bool]

def diagnose(
    file: RobotsFile, list: tuple[Pages, Pages] | None, ignored: Sequence[str]
) -> Findings: ...

@final
class Problem:
    code: Final[str]
    message: Final[str]
    advice: Final[str]

def file_problem(file: RobotsFile) -> Problem | None: ...
def is_foreign(file: RobotsFile) -> bool: ...

@final
class Fixed:
    content: Final[bytes]
    count: Final[int]

def fix(file: RobotsFile, unsafe_too: bool, ignored: Sequence[str]) -> Fixed | None: ...

@final
class Check:
    code: Final[str]
    severity: Final[Severity]
    explanation: Final[str]
    example: Final[str]
    mended: Final[str]

def checks() -> list[Check]: ...
def unified_diff(old: bytes, new: bytes) -> bytes: ...

# src/bindings/columns.rs

@final
class Columns:
    def __new__(cls, kinds: dict[str, str], values: Sequence[Sequence[Any]]) -> Self: ...
    @staticmethod
    def concat(parts: Sequence[Columns]) -> Columns: ...
    def __len__(self) -> int: ...
    kinds: Final[dict[str, str]]
    def values(self, name: str) -> list[Any]: ...
    def slice(self, start: int, stop: int) -> Columns: ...
    def take(self, rows: Sequence[int]) -> Columns: ...
    def filter(self, name: str, value: bool | None) -> Columns: ...
    def count(self, name: str, value: bool | None) -> int: ...
    def rows_where(self, name: str, value: bool | None, most: int = ...) -> list[int]: ...
    def label_counts(self, name: str) -> dict[str | None, int]: ...
    def filled_rows(self, name: str) -> list[int]: ...
    def blanked(self, column: str, rows: set[int]) -> Columns: ...
    def without_rows(self, rows: set[int]) -> Columns: ...
    def compacted(self) -> Columns: ...
    def select(self, names: dict[str, str]) -> Columns: ...
    def labelled(self, name: str, label: Text) -> Columns: ...
    def insert(self, position: int, other: Columns) -> Columns: ...
    def __arrow_c_stream__(self, requested_schema: object = None) -> CapsuleType: ...

# src/bindings/url_columns.rs

def snapshot(urls: _Urls) -> Columns: ...
def url_columns(urls: _Urls) -> Columns: ...
def origins(urls: _Urls) -> Columns: ...
def host_counts(urls: _Urls) -> dict[str, int]: ...
def sites(urls: _Urls) -> list[bytes]: ...

# src/bindings/versions.rs

@final
class LineChange:
    is_added: Final[bool]
    number: Final[int]
    agent_line: Final[int | None]

def line_changes(old: RobotsFile, new: RobotsFile) -> list[LineChange]: ...
def fingerprint(body: bytes) -> bytes: ...
def pack(body: bytes, base: bytes) -> bytes: ...
def unpack(packed: bytes, base: bytes) -> bytes: ...

# src/bindings/sources.rs

@final
class Fetched:
    def __new__(cls, by_site: dict[bytes, Any], dialect: Dialect) -> Self: ...

# src/bindings/batch.rs

def allowed_list(file: RobotsFile, urls: _Urls, user_agent: Text) -> list[bool | None]: ...
def allowed_column(
    source: _Source, urls: _Urls, user_agents: Text | _Urls, at: Moments | None = None
) -> Columns: ...

@final
class Judged:
    columns: Final[Columns]
    unknown: Final[int]
    unreachable: Final[int]
    no_capture_yet: Final[int]
    no_date: Final[int]
    quirks: Final[list[str]]

def check_columns(
    source: _Source, urls: _Urls, user_agents: Text | _Urls, at: Moments | None = None
) -> Judged: ...

@final
class Coverage:
    columns: Final[Columns]
    undecided: Final[int]
    skipped: Final[int]

def coverage(
    file: RobotsFile, urls: _Urls, user_agent: Text, weights: Columns | None
) -> Coverage: ...

# src/bindings/comparison.rs

def compare_columns(
    source: _Source,
    urls: _Urls,
    crawlers: Sequence[Text],
    purpose: str | None,
    at: Moments | None,
    with_urls: bool,
    with_reasons: bool,
) -> Judged: ...

# src/bindings/moments.rs

@final
class Moments:
    @staticmethod
    def of_one(text: str) -> Moments | None: ...
    @staticmethod
    def of_column(column: _Urls) -> Moments: ...
    @staticmethod
    def of_microseconds(memory: bytes) -> Moments: ...
    def take(self, rows: Sequence[int]) -> Moments: ...
    def first_invalid(self) -> int | None: ...

# src/bindings/captures.rs

def read_captures(paths: Sequence[str], dialect: Dialect) -> tuple[Columns, list[str]]: ...

# src/bindings/site_set.rs

@final
class SiteSet:
    unusable_rows: Final[tuple[int, str | None]]
    damaged_records: Final[list[str]]
    lost_revisits: Final[int]
    outdated_origins: Final[int]
    dates: Final[tuple[int, int]]
    @staticmethod
    def from_sites(columns: object, dialect: Dialect, settled_from: int = ...) -> SiteSet: ...
    @staticmethod
    def from_captures(columns: object, dialect: Dialect) -> SiteSet: ...
    @staticmethod
    def from_warc(paths: Sequence[str], dialect: Dialect, name: str) -> SiteSet: ...
    def __len__(self) -> int: ...
    def can_fetch(self, url: Url, user_agent: Text) -> bool | None: ...
    def get(self, url: Url, at: Moments | None) -> StoredFile | None: ...
    def mangled(self) -> tuple[int, str | None]: ...
    def names(self) -> list[str]: ...
    def columns(self) -> Columns: ...
    def versions(self) -> Columns: ...

@final
class StoredFile:
    origin: Final[str]
    body: Final[bytes]
    status: Final[int | None]
    failure: Final[_FailureParts | None]

# src/bindings/fresh_files.rs

@final
class FreshFiles:
    def __new__(cls) -> Self: ...
    def get(self, url: object) -> Any: ...
    def verdict_without_wait(self, url: Url, user_agent: Text) -> Any: ...
    def put(self, origin: str, file: RobotsFile, freshness: Freshness) -> None: ...
    def remove(self, origin: str) -> None: ...
    def take_use(self, origin: str) -> bool: ...

@disjoint_base
class ClientBase:
    def __new__(cls, *_arguments: Any, **_options: Any) -> Self: ...
    def can_fetch(self, url: Url, user_agent: Text) -> bool: ...
    def wait_turn(self, url: Url, user_agent: Text) -> Verdict: ...
    _fresh: Final[FreshFiles]

def install_judges(known: dict[object, Any], find: Callable[[Any], object]) -> None: ...
def can_fetch(url: Url, user_agent: Text, robots: Text | RobotsFile | None = None) -> bool: ...

# src/bindings/net.rs

@final
class Site:
    origin: Final[str]
    credentials: Final[bytes | None]
    path: Final[str]

def site(url: Url) -> Site: ...

@final
class FailureFacts:
    words: Final[str]
    is_ours: Final[bool]
    means_no_server: Final[bool]

def failure_facts(kind: FailureKind, detail: str) -> FailureFacts: ...

@final
class ReplyOutcome:
    body: Final[bytes | None]
    redirect: Final[str | None]
    failure: Final[_FailureParts | None]

def read_reply(
    url: Url,
    status: int,
    headers: Sequence[tuple[bytes, bytes]],
    body: bytes,
    is_cut: bool,
    limit: int,
) -> ReplyOutcome: ...
def outcome(response: _Response) -> str: ...
def why_unreachable(response: _Response) -> str: ...
def redact(url: Url) -> str: ...
def hides_rules(file: RobotsFile) -> bool: ...
def are_twins(one: str, other: str) -> bool: ...
def size_limit(dialect: Dialect) -> int: ...
def is_unreachable(response: _Response) -> bool: ...

@final
class Freshness:
    def __new__(cls, tried_at: float, fetch_at: float, failures: int, outage: float) -> Self: ...
    @staticmethod
    def after_answer(now: float, cache_control: str, expires_in: float | None) -> Freshness: ...
    @staticmethod
    def after_failure(before: Freshness | None, now: float, retry_after: float) -> Freshness: ...
    def not_counting_as_outage(self, before: Freshness | None) -> Freshness: ...
    def is_fresh(self, now: float) -> bool: ...
    def serve(
        self, dialect: Dialect, has_good_copy: bool
    ) -> Literal["latest", "last-good", "no-file"]: ...
    tried_at: Final[float]
    fetch_at: Final[float]
    failures: Final[int]
    outage: Final[float]

def handover_failure(status: int | None) -> _FailureParts | None: ...

# src/bindings/documents.rs

@final
class Sitemap:
    pages: Final[Columns]
    links: Final[Columns]
    sitemaps: Final[list[str]]
    flaws: Final[list[str]]
    problem: Final[str | None]
    size: Final[int]

def read_sitemap(content: bytes) -> Sitemap: ...

@final
class Resource:
    url: Final[str]
    kind: Final[str]
    is_platform_file: Final[bool]

@final
class PageTags:
    noindex_sources: Final[list[str]]
    unread_dates: Final[list[str]]
    resources: Final[list[Resource]]
    has_more_resources: Final[bool]
    is_challenge: Final[bool]

def read_page(
    html: Text, url: str, headers: dict[str, list[str]], user_agent: Text, now: int
) -> PageTags: ...

# src/bindings/list_batch.rs

@final
class SeenRows:
    def __new__(cls) -> Self: ...

@final
class ListBatch:
    urls: Final[Columns]
    shown_urls: Final[Columns]
    cells: Final[Columns]
    weights: Final[Columns]
    faults: Final[dict[str, list[int]]]
    def __len__(self) -> int: ...
    def allowed_text(self, verdicts: Columns) -> bytes: ...
    def weights_once(self, seen: SeenRows) -> Columns: ...
    def row(self, row: int) -> list[str]: ...
    def csv(self, added: Columns, is_terminal: bool) -> list[bytes]: ...
    def json(self, added: Columns) -> list[bytes]: ...

# src/bindings/list_reader.rs

@final
class ListReader:
    heading: Final[list[str]]
    names: Final[list[str]]
    url_column: Final[int]
    weight_column: Final[int | None]
    problem_column: Final[int | None]
    read_columns: Final[list[int]]
    start: Final[int]
    @staticmethod
    def of_text(start: bytes, reading: object, is_only_sheet: bool) -> ListReader: ...
    @staticmethod
    def of_rows(
        start: Sequence[Sequence[Text]], reading: object, is_only_sheet: bool, has_schema: bool
    ) -> ListReader: ...
    def read_text(self, text: bytes, is_last: bool) -> ListBatch: ...
    def read_rows(self, rows: Sequence[Sequence[Text]]) -> ListBatch: ...
    def read_table(self, columns: Sequence[_Urls | None], count: int) -> ListBatch: ...

def numbers(cells: _Urls, name: str) -> Columns: ...
def read_url_cell(cell: Text, is_line: bool) -> tuple[list[str], str | None]: ...
def split_expectations(text: bytes) -> tuple[list[list[str]], bool]: ...

# src/bindings/kept_rows.rs

def allowed_rows(batch: object, verdicts: Columns) -> Columns: ...

# src/bindings/json_lines.rs

@final
class JsonLines:
    urls: Final[Columns]
    dates: Final[Columns]
    def __new__(cls, content: bytes, url_fields: Sequence[str], date_field: str) -> Self: ...
    def allowed_text(self, verdicts: Columns) -> bytes: ...

# src/bindings/losses.rs

@final
class Losses:
    judged_weight: Final[float]
    blocked_weight: Final[float]
    def __new__(cls, crawlers: Sequence[str]) -> Self: ...
    def add(self, urls: _Urls, weights: Columns, verdicts: Sequence[Columns]) -> None: ...
    def add_redirect(
        self, url: str, weight: float, crawler: int, line: int | None, rule: str | None
    ) -> None: ...
    def totals(self) -> Columns: ...
    def heaviest(self) -> Columns: ...

# src/bindings/page_list.rs

@final
class Pages:
    def __new__(
        cls,
        list: Columns,
        weight: str | None,
        redirect: str | None,
        open: tuple[int, int, float],
        seen_redirects: Sequence[tuple[str, str]],
    ) -> Self: ...
    def sifted(
        self, old: RobotsFile | None, new: RobotsFile, crawlers: Sequence[Text]
    ) -> tuple[Columns, tuple[int, int, float]]: ...
    def weights_by_page(self, file: RobotsFile) -> PageWeights: ...

@final
class PageWeights:
    def heaviest(self, count: int) -> list[str]: ...
    def of(self, url: str) -> float: ...

# src/bindings/remedy.rs

@final
class Patch:
    removed: Final[list[tuple[int, str]]]
    added: Final[list[tuple[int, str]]]
    context: Final[list[tuple[int, str]]]

@final
class BlockedPage:
    url: Final[str]
    weight: Final[float]
    is_listed: Final[bool]
    is_in_sitemap: Final[bool]
    redirect: Final[str | None]

@final
class RuleCost:
    lines: Final[list[int]]
    rule: Final[str]
    pattern: Final[str]
    crawlers: Final[list[str]]
    extent: Final[str]
    is_site_wide: Final[bool]
    is_googles: Final[bool]
    shuts_out: Final[bool]
    severity: Final[Severity]
    is_new: Final[bool]
    weight: Final[float]
    remedy: Final[str | None]
    is_owners_choice: Final[bool]
    guards_privacy: Final[bool]
    patch: Final[Patch | None]
    page_count: Final[int]
    in_list: Final[int]
    in_sitemap: Final[int]
    redirected: Final[int]
    def pages(self, most: int) -> list[BlockedPage]: ...

def rule_costs(
    file: RobotsFile,
    live: RobotsFile | None,
    list: tuple[RobotsFile, Pages] | None,
    sitemap: tuple[RobotsFile, Pages] | None,
) -> list[RuleCost]: ...
def let_in(file: RobotsFile, crawlers: Sequence[Text]) -> Patch | None: ...
def open_urls(file: RobotsFile, user_agent: Text, urls: Sequence[str]) -> Patch | None: ...
def delete_rule(file: RobotsFile, line: int) -> Patch | None: ...
def empty_rule(file: RobotsFile, line: int) -> Patch | None: ...
def sitemap_line_fix(file: RobotsFile, line: int) -> Patch | None: ...
def apply_patches(file: RobotsFile, patches: Sequence[Patch]) -> bytes: ...

# src/bindings/problems.rs

@final
class Doubts:
    rows: Final[list[int]]
    as_read: Final[Columns]
    otherwise: Final[Columns]

def doubts(list: Columns) -> Doubts | None: ...
def with_problems(verdicts: Columns, list: Columns) -> Columns: ...
def overridden(verdicts: Columns, rows: Sequence[int], is_refused: bool) -> Columns: ...

# src/bindings/row_writer.rs

def csv_rows(table: Columns) -> list[bytes]: ...
def json_rows(table: Columns) -> list[bytes]: ...
def csv_cell(cell: Text, is_users: bool) -> str: ...

# src/bindings/log_files.rs

@final
class LogFile:
    requests: Final[int]
    unreadable: Final[int]
    other_records: Final[int]
    first_unreadable: Final[tuple[int, str] | None]
    counts_records: Final[bool]
    rival_urls: Final[tuple[str, str] | None]
    problem: Final[str | None]
    layouts: Final[list[str]]
    fields: Final[list[tuple[str, str]]]

# src/bindings/logs.rs

@final
class AddressList:
    def __new__(cls, prefixes: Sequence[str]) -> Self: ...

@final
class BrokenRule:
    line: Final[int]
    rule: Final[str]
    requests: Final[int]
    examples: Final[list[str]]

@final
class Visits:
    crawler: Final[str]
    requests: Final[int]
    blocked: Final[int]
    refused: Final[int]
    robots_fetches: Final[int]
    failed_robots_fetches: Final[int]
    unjudged: Final[int]
    first_seen: Final[int | None]
    last_seen: Final[int | None]
    untimed: Final[int]
    broken_rules: Final[list[BrokenRule]]
    listed_name: Final[str]
    purpose: Final[str | None]
    caveat: Final[str | None]
    conduct: Final[Literal["obeys", "unknown", "exempt", "tool"]]
    verified: Final[int | None]
    impostors: Final[int | None]
    blocked_impostors: Final[int]
    in_doubt: Final[dict[str, int]]
    networks: Final[list[tuple[str, int]]]
    patterns: Final[list[tuple[str, int]]]
    statuses: Final[list[tuple[int | None, int]]]

@final
class Proposals:
    rules: Final[list[tuple[str, int, int, str | None]]]
    groups: Final[list[str]]
    tracked: Final[int]
    are_estimates: Final[bool]
    kept_elsewhere: Final[int]
    kept_but_blocked: Final[list[str]]

@final
class Logs:
    files: Final[list[LogFile]]
    crawlers: Final[list[Visits]]
    by_hour: Final[Columns]
    by_browsers: Final[int]
    without_header: Final[int]
    to_other_hosts: Final[int]
    lacks_queries: Final[bool]
    hosts: Final[dict[str, int]]
    proposals: Final[Proposals]
    savings: Final[list[tuple[int, str, int, bool]]]

def read_logs(
    paths: Sequence[str],
    robots: RobotsFile,
    versions: Sequence[tuple[RobotsFile, int, int]],
    log_format: str | None,
    lists: dict[str, list[AddressList]],
    keep: _Urls | None,
) -> Logs: ...

# src/bindings/arguments.rs

def escape_for_display(text: Text) -> str: ...
def without_credentials(text: Text) -> str: ...

# src/bindings/harm.rs

@final
class EffectCause:
    line: Final[int]
    rule: Final[str]
    state: Final[RuleState]
    pages: Final[int]
    weight: Final[float]
    example_row: Final[int | None]

@final
class Effect:
    severity: Final[Severity]
    rank: Final[int]
    audience: Final[str]
    extent: Final[str]
    blocks: Final[bool]
    shuts_out: Final[bool]
    crawlers: Final[list[str]]
    who: Final[str]
    clause: Final[str]
    cost: Final[str]
    causes: Final[list[EffectCause]]
    counts_weight: Final[bool]
    remains: Final[bool]

@final
class Judgement:
    effects: Final[list[Effect]]
    lost_rows: Final[list[int]]
    lost_weights: Final[list[float]]
    lost_redirects: Final[list[str | None]]
    lost_for: Final[list[str]]
    pages_lost_already: Final[int]
    weight_lost_already: Final[float]
    touches_search: Final[bool]
    pages: Final[int]
    weight: Final[float]
    complete: Final[bool]

def judge_harm(
    old: RobotsFile | None, new: RobotsFile, crawlers: Sequence[Text] | None, pages: Pages
) -> Judgement: ...
def search_block(file: RobotsFile) -> Effect | None: ...
def who(crawlers: Sequence[str]) -> str: ...
def audience(crawler: str) -> str: ...
def is_image(path: str) -> bool: ...
def is_routine(path: str) -> bool: ...
def severity_of_losing(weight: float, total: float) -> Severity: ...
def has_value(crawler: str) -> bool: ...
def is_tracking_parameter(name: str) -> bool: ...
def looks_private(path: str) -> bool: ...
def is_data_file(path: str) -> bool: ...
def is_sign_in(path: str) -> bool: ...
def rank_of(severity: Severity) -> int: ...
def unreadable_redirects(urls: _Urls, targets: _Urls) -> int: ...
def redirect_chains(urls: _Urls, targets: _Urls) -> list[list[tuple[str, bool]]]: ...
