//! Why a list cannot be read.

#[derive(Debug, PartialEq)]
pub struct ListError {
    pub problem: String,
    /// It may name options of the command line, so a front end can give other advice instead.
    pub advice: String,
    /// The rows are not the kind of list that was asked for, though another sheet may be.
    pub lacks_column: bool,
}

impl ListError {
    pub fn new(problem: impl Into<String>, advice: impl Into<String>) -> ListError {
        ListError { problem: problem.into(), advice: advice.into(), lacks_column: false }
    }

    pub fn no_column(problem: impl Into<String>, advice: impl Into<String>) -> ListError {
        ListError { lacks_column: true, ..ListError::new(problem, advice) }
    }
}
