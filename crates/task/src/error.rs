use std::any::Any;
use std::panic::{self, AssertUnwindSafe};

use howdah_job::AttemptId;

/// Any error. `?` turns every standard error into one, and `.into()` a string.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// What mappers, reducers and definitions return.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why a task attempt failed. Its output has been removed.
#[derive(Debug, thiserror::Error)]
#[error("{attempt} failed: {cause}")]
pub struct TaskError {
    /// The attempt.
    pub attempt: AttemptId,
    /// What went wrong, with the input position or key that it happened at.
    pub cause: Error,
}

/// Runs a user's code, turning a panic into an error.
pub fn catch_panic<T>(code: impl FnOnce() -> Result<T>) -> Result<T> {
    // A failed task's state is only ever dropped, so a broken invariant in it cannot be seen.
    panic::catch_unwind(AssertUnwindSafe(code))
        .unwrap_or_else(|panic| Err(format!("panicked: {}", message(&*panic)).into()))
}

fn message(panic: &(dyn Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied())
        .unwrap_or("(no message)")
}
