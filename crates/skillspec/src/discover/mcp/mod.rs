//! `skillspec mcp`: the library over the Model Context Protocol.

mod resources;
mod tools;

use std::sync::Mutex;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetSkillRequestParams, GetSkillResult, Implementation,
    ListResourceTemplatesResult, ListResourcesResult, ListSkillsResult, ListToolsResult,
    PaginatedRequestParams, ReadResourceRequestParams, ReadResourceResponse, ResourceTemplate,
    ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use skillspec_engine::index::Skills;
use skillspec_engine::load::Connection;
use skillspec_index::{Entry, Index};
use skillspec_parser::SKILL_FILE;

use super::source::Source;
use crate::Status;
use crate::env::Env;
use crate::error::CliError;
use crate::output;

const INSTRUCTIONS: &str = "Before a specialised task, call search_skills with the user's \
    request. If a skill fits, call load_skill and follow it.";

/// Serve the skills to an MCP client, on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  claude mcp add skills -- skillspec mcp\n  skillspec mcp --roots team-skills"
)]
pub(crate) struct Args {
    #[command(flatten)]
    source: Source,
}

struct Server {
    env: Env,
    skills: Skills,
    connection: Mutex<Connection>,
}

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

pub(super) fn run(args: &Args, env: &Env) -> Result<Status, CliError> {
    let server =
        Server { env: env.clone(), skills: args.source.skills(), connection: Mutex::default() };
    // A source that cannot be used is reported now, and not to the first request.
    server.index()?;
    let failed = |error: Box<dyn std::error::Error + Send + Sync>| {
        CliError::new(error, "start this command from an MCP client")
            .context("the MCP session failed")
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(|error| failed(error.into()))?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| failed(error.into())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(failed(error.into())),
        }
    });
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    served.map(|()| Status::Done)
}

impl Server {
    /// The index as the disk now stands. It is opened for each request, because a skills folder, a
    /// plugin or a setting may have changed which roots there are.
    fn index(&self) -> Result<Index, CliError> {
        Ok(self.env.open_index(&self.skills)?)
    }

    /// The skills that an agent may have, by id.
    fn skills(&self) -> Result<Vec<Entry>, ErrorData> {
        let entries = self.index().and_then(|mut index| Ok(index.entries()?));
        let mut entries =
            entries.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        entries.retain(|entry| entry.routable);
        entries.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(entries)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_resources();
        ServerConfig::new(capabilities.enable_skills().build())
            .with_server_info(Implementation::new("skillspec", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(&self, _: Page, _: Context) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        tools::call(self, &request.name, request.arguments.unwrap_or_default()).map(Into::into)
    }

    async fn list_resources(
        &self,
        page: Page,
        _: Context,
    ) -> Result<ListResourcesResult, ErrorData> {
        let skills = self.skills()?;
        let (skills, next_cursor) = resources::page(&skills, page);
        let items = skills.iter().map(resources::entry_file).collect();
        Ok(ListResourcesResult { next_cursor, ..ListResourcesResult::with_all_items(items) })
    }

    async fn list_resource_templates(
        &self,
        _: Page,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let template = ResourceTemplate::new("skill://{+skill}/{+path}", "skill-file");
        let template = template.with_description("A file in a skill's folder");
        Ok(ListResourceTemplatesResult::with_all_items(vec![template]))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        resources::read(&self.skills()?, &request.uri).map(Into::into)
    }

    async fn list_skills(&self, page: Page, _: Context) -> Result<ListSkillsResult, ErrorData> {
        let skills = self.skills()?;
        let (skills, next_cursor) = resources::page(&skills, page);
        let left_out = |why: String| output::warn(&why);
        let manifest = |skill| resources::manifest(skill).map_err(left_out).ok();
        let items = skills.iter().filter_map(manifest).collect();
        Ok(ListSkillsResult { next_cursor, ..ListSkillsResult::with_all_items(items) })
    }

    async fn get_skill(
        &self,
        request: GetSkillRequestParams,
        _: Context,
    ) -> Result<GetSkillResult, ErrorData> {
        let skills = self.skills()?;
        let found = skillspec_index::resources::locate(&skills, &request.uri);
        let found = found.filter(|(_, path)| path == SKILL_FILE);
        let found = found.ok_or_else(|| format!("no skill is at {}", request.uri));
        let manifest = found.and_then(|(skill, _)| resources::manifest(skill));
        manifest.map(GetSkillResult::new).map_err(|why| ErrorData::invalid_params(why, None))
    }
}
