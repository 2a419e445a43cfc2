//! A server on the official Rust SDK.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::{schemars, tool, tool_handler, tool_router, ServerHandler, ServiceExt};
use std::time::Duration;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Text {
    text: String,
}

#[derive(Clone)]
struct Notes;

#[tool_router]
impl Notes {
    /// Waits a little, and counts the characters of a text.
    #[tool]
    async fn count(&self, Parameters(args): Parameters<Text>) -> String {
        tokio::time::sleep(Duration::from_millis(20)).await;
        args.text.chars().count().to_string()
    }

    /// Reads the file that the text names.
    #[tool]
    fn read(&self, Parameters(args): Parameters<Text>) -> Result<String, String> {
        std::fs::read_to_string(args.text).map_err(|e| e.to_string())
    }
}

#[tool_handler]
impl ServerHandler for Notes {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    Notes.serve(mcprun_stdio::stdio()).await?.waiting().await?;
    Ok(())
}
