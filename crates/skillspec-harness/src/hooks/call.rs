//! A tool call, described in the same terms for every client.

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolCall {
    /// The client's name for the tool. MCP tools are `mcp__server__tool` wherever the client names the server.
    pub name: String,
    pub id: Option<String>,
    pub actions: Vec<Action>,
    /// The tool only organises the conversation: to-do lists, questions, subagents.
    pub housekeeping: bool,
    /// The SHA-256 of its input where no action stands for that.
    pub input_sha256: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Shell(String),
    Read(String),
    Write(String),
    /// A URL; empty for a web search, which may reach any host.
    Fetch(String),
    /// The model activates a skill.
    Skill(String),
}
