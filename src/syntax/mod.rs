//! From bytes to lines and records, as Google's parser reads them. This is the only scanner.

mod agent_line;
mod defect;
mod key;
mod managed;
mod scanner;
mod secrets;
mod source_code;
mod text;
pub mod vector;

pub use agent_line::AgentValue;
pub use defect::{Defect, decode_utf16, is_mangled};
pub use key::{Key, KeySet, Spelling};
pub use managed::managed_lines;
pub use scanner::{LINE_LIMIT, Line, Lines, PlainRule, Record, RecordLine, Span, counted_length};
pub use secrets::{credentials_length, has_at_sign, without_credentials};
pub use text::{
    contains, ends_with_ignore_case, escape_for_display, excerpt, first_word, is_among,
    is_invisible, is_space, listed, slips, starts_with_ignore_case, trim,
};
