//! A tool call, described in the same terms for every client.

/// One call of a tool by the agent.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolCall {
    /// The client's name for the tool. MCP tools are `mcp__server__tool` wherever the client names the server.
    pub name: String,
    /// The client's id for the call, which is the same in the events before and after it.
    pub id: Option<String>,
    /// What the call does. Empty for a tool that skillspec does not know.
    pub actions: Vec<Action>,
    /// The tool only organises the conversation: to-do lists, questions, subagents.
    pub housekeeping: bool,
    /// The SHA-256 of the call's input. It is set only if `actions` is empty.
    pub input_sha256: Option<String>,
}

/// One thing that a tool call does.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Runs this POSIX shell command line. A line for PowerShell or `cmd` is given as the argument
    /// of that program, and a search that prints lines as the equivalent `rg` command.
    Shell(String),
    /// Reads, lists or searches this path, which may have wildcards.
    Read(String),
    /// Creates, changes or deletes the file at this path.
    Write(String),
    /// Fetches this URL. It is empty for a web search, which may reach any host.
    Fetch(String),
    /// Activates the skill with this name.
    Skill(String),
}
