//! Standard input and output for a Tokio server, such as one on `rmcp`.
//!
//! Tokio's own pair needs threads, which WASI lacks. On other systems, [`stdio`]
//! returns Tokio's, so one source builds for both.

#[cfg(target_os = "wasi")]
mod wasi;

use tokio::io::{AsyncRead, AsyncWrite};

/// Returns the pair that `rmcp`'s `serve` takes. It needs a runtime with timers.
pub fn stdio() -> (
    impl AsyncRead + Send + Unpin,
    impl AsyncWrite + Send + Unpin,
) {
    #[cfg(target_os = "wasi")]
    return (wasi::Stdin::default(), wasi::Stdout);
    #[cfg(not(target_os = "wasi"))]
    return (tokio::io::stdin(), tokio::io::stdout());
}
