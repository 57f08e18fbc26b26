//! The one error type of the crate.

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter or an input is not acceptable. The model is unchanged.
    #[error("{0}")]
    Invalid(String),
    /// The bytes are not a model that this version can open.
    #[error("not a usable artmap_rs model file: {0}")]
    Damaged(String),
    /// A signal or a progress report stopped the call. Only Python asks for those.
    #[error("interrupted")]
    Interrupted,
    /// The system would not give this many bytes.
    #[error(
        "there is no memory for {0} more bytes; use fewer rows at a time, or set max_categories"
    )]
    OutOfMemory(usize),
    /// A file could not be read or written.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Returns [`Error::Invalid`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;
