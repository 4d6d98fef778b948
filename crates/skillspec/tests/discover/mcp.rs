//! The server, through the client of the official Rust SDK.

use std::process::Stdio;

use rmcp::ServiceExt;
use rmcp::model::{CallToolRequestParams, GetSkillRequestParams, ReadResourceRequestParams};
use rmcp::service::{RoleClient, RunningService};
use serde_json::{Value, json};
use xtask::Sandbox;

use crate::{PDF_REQUEST, SKILLS, add, installed};

type Client = RunningService<RoleClient, ()>;

fn session(sandbox: &Sandbox, work: impl AsyncFnOnce(&Client)) {
    let mut command = sandbox.command(["mcp"]);
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (output, input) = (server.stdout.take().unwrap(), server.stdin.take().unwrap());
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let output = tokio::net::unix::pipe::Receiver::from_owned_fd(output.into()).unwrap();
        let input = tokio::net::unix::pipe::Sender::from_owned_fd(input.into()).unwrap();
        let client = ().serve((output, input)).await.unwrap();
        work(&client).await;
        client.cancel().await.unwrap();
    });
    assert!(server.wait().unwrap().success());
}

async fn call(client: &Client, tool: &'static str, input: Value) -> Result<String, String> {
    let request =
        CallToolRequestParams::new(tool).with_arguments(input.as_object().unwrap().clone());
    let result = json!(client.call_tool(request).await.unwrap());
    let text = result["content"][0]["text"].as_str().unwrap().to_owned();
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

#[test]
fn the_tools_find_load_and_read_a_skill() {
    let sandbox = installed();
    session(&sandbox, async |client| {
        let tools = client.list_all_tools().await.unwrap();
        let names: Vec<&str> = tools.iter().map(|tool| &*tool.name).collect();
        assert_eq!(names, ["search_skills", "load_skill", "read_skill_file"]);
        let found = call(client, "search_skills", json!({"query": PDF_REQUEST})).await.unwrap();
        assert!(found.starts_with("Use pdf-forms"), "{found}");
        let input = json!({"name": "pdf-forms", "arguments": ["w2.pdf"]});
        let loaded = call(client, "load_skill", input).await.unwrap();
        assert!(
            loaded.contains("each field of w2.pdf") && loaded.ends_with("references/fields.md\n")
        );
        let input = json!({"name": "pdf-forms", "path": "references/fields.md"});
        assert!(call(client, "read_skill_file", input).await.unwrap().starts_with("A field has"));

        call(client, "load_skill", json!({"name": "late"})).await.unwrap_err();
        add(&sandbox, "late", "Came after the server started.");
        call(client, "load_skill", json!({"name": "late"})).await.unwrap();
        call(client, "load_skill", json!({"name": "rotate-keys"})).await.unwrap_err();
        call(client, "search_skills", json!({})).await.unwrap_err();
    });
}

#[test]
fn no_read_leaves_the_skills_folder() {
    let sandbox = installed();
    let outside = sandbox.write("~/outside.txt", "private").path("~/outside.txt");
    std::os::unix::fs::symlink(&outside, sandbox.path(SKILLS).join("pdf-forms/link")).unwrap();
    session(&sandbox, async |client| {
        for path in
            ["../../../outside.txt", "../rotate-keys/SKILL.md", outside.to_str().unwrap(), "link"]
        {
            let refusal =
                call(client, "read_skill_file", json!({"name": "pdf-forms", "path": path}));
            assert!(refusal.await.unwrap_err().contains("outside the skill's folder"), "{path}");
            let uri = format!("skill://pdf-forms/{}", path.replace('.', "%2E"));
            client.read_resource(ReadResourceRequestParams::new(uri)).await.unwrap_err();
        }
    });
}

#[test]
fn a_manifest_names_resources_by_their_digests() {
    let sandbox = installed();
    (0..120).for_each(|n| add(&sandbox, &format!("s{n}"), "Fills a second page."));
    sandbox.write(&format!("{SKILLS}/pdf-forms/a picture.bin"), [255, 0, 1]);
    session(&sandbox, async |client| {
        assert_eq!(client.list_all_resources().await.unwrap().len(), 125);
        assert_eq!(client.list_all_skills().await.unwrap().len(), 125);
        let request = GetSkillRequestParams::new("skill://pdf-forms/SKILL.md");
        let manifest = json!(client.get_skill(request).await.unwrap())["skill"].take();
        assert_eq!(manifest["frontmatter"]["name"], "pdf-forms");
        let mut blobs = Vec::new();
        for file in manifest["resources"].as_array().unwrap() {
            let request = ReadResourceRequestParams::new(file["uri"].as_str().unwrap());
            let content = json!(client.read_resource(request).await.unwrap())["contents"][0].take();
            let bytes = content["text"].as_str().map_or(&[255, 0, 1][..], str::as_bytes);
            assert_eq!(
                file["digest"],
                format!("sha256:{}", skillspec_parser::files::sha256(bytes))
            );
            blobs.push(content["blob"].clone());
        }
        assert_eq!(json!(blobs), json!([null, "/wAB", null]));
    });
}
