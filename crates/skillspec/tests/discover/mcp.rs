//! The server, through the client of the official Rust SDK.

use std::process::Stdio;

use rmcp::ServiceExt;
use rmcp::model::{CallToolRequestParams, GetSkillRequestParams, ReadResourceRequestParams};
use rmcp::service::{RoleClient, RunningService};
use serde_json::{Value, json};
use xtask::Sandbox;

use crate::{LONG_STEPS, PDF_REQUEST, SKILLS, add, add_long, installed, skill};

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

#[test]
fn roots_that_appear_later_are_served() {
    let sandbox = installed();
    session(&sandbox, async |client| {
        sandbox.write(".claude/skills/okapi/SKILL.md", skill("okapi", "Feeds okapis.", "Leaves."));
        call(client, "load_skill", json!({"name": "okapi"})).await.unwrap();
        sandbox.write("team/emu/SKILL.md", skill("emu", "Feeds emus.", "Seeds."));
        sandbox.write("skillspec.toml", "[route]\nroots = [\"team\"]\n");
        call(client, "load_skill", json!({"name": "emu"})).await.unwrap();
    });
}

#[test]
fn a_skill_is_given_once_and_in_pages() {
    let sandbox = installed();
    add_long(&sandbox);
    session(&sandbox, async |client| {
        let load = async |input| call(client, "load_skill", input).await.unwrap();
        let whole = load(json!({"name": "pdf-forms"})).await;
        let again = load(json!({"name": "pdf-forms"})).await;
        assert!(again.contains("already loaded") && again.lines().count() == 1, "{again}");
        assert_eq!(load(json!({"name": "pdf-forms", "force": true})).await, whole);
        add(&sandbox, "pdf-forms", "Was rewritten.");
        assert!(load(json!({"name": "pdf-forms"})).await.contains("Was rewritten."));

        let mut steps = 0;
        for page in 1..=3 {
            let text = load(json!({"name": "long", "page": page})).await;
            assert!(text.len() <= 30_000 && text.contains("with page") == (page < 3));
            steps += text.matches("Do step").count();
        }
        assert_eq!(steps, LONG_STEPS);
    });
}

/// The files in the manifest of the skill `name`, or why it has none.
async fn manifest_files(client: &Client, name: &str) -> Result<Vec<String>, String> {
    let root = format!("skill://{name}/");
    let found = client.get_skill(GetSkillRequestParams::new(format!("{root}SKILL.md"))).await;
    let found = json!(found.map_err(|error| error.to_string())?);
    let files = found["skill"]["resources"].as_array().unwrap().iter();
    Ok(files.map(|file| file["uri"].as_str().unwrap().replace(&root, "")).collect())
}

#[test]
fn a_manifest_lists_exactly_what_can_be_read() {
    let sandbox = installed();
    let put = |path: &str, bytes: &[u8]| sandbox.write(&format!("{SKILLS}/kit/{path}"), bytes);
    add(&sandbox, "kit", "Has files.");
    put("big.txt", &vec![b'x'; 5 << 20]);
    put("logo.png", b"\x89PNG\r\n\x1a\n\0\0");
    put("node_modules/a/package.json", b"{}");
    put(".git/config", b"[remote]");
    put(".SKILL.md.skillspec", b"{}");
    for (target, link) in [(".git/config", "config"), ("gone", "dangling"), (".", "loop")] {
        std::os::unix::fs::symlink(target, sandbox.path(SKILLS).join("kit").join(link)).unwrap();
    }
    session(&sandbox, async |client| {
        let read = async |path: &str| {
            let request = ReadResourceRequestParams::new(format!("skill://kit/{path}"));
            Some(json!(client.read_resource(request).await.ok()?)["contents"][0]["mimeType"].take())
        };
        let files = manifest_files(client, "kit").await.unwrap();
        assert_eq!(files, ["SKILL.md", "big.txt", "logo.png", "node_modules/a/package.json"]);
        let media = ["text/markdown", "text/plain", "image/png", "application/json"];
        for (path, media) in files.iter().zip(media) {
            assert_eq!(read(path).await, Some(json!(media)));
        }
        assert_eq!([read(".git/config").await, read("config").await], [None, None]);
    });
}

#[test]
fn the_extension_leaves_out_what_breaks_its_rules_and_says_why() {
    let sandbox = xtask::sandbox!();
    let put = |path: &str, text: &str| {
        sandbox.write(&format!("{SKILLS}/{path}"), text);
    };
    for (name, files) in [("full", 511), ("crowded", 512)] {
        add(&sandbox, name, "Has many files.");
        (0..files).for_each(|n| put(&format!("{name}/{n}.txt"), ""));
    }
    add(&sandbox, "heavy", "Has large files.");
    ["heavy/a", "heavy/b"].iter().for_each(|path| put(path, &"x".repeat(8 << 20)));
    add(&sandbox, "wordy", &"x".repeat(1025));
    put("toml/SKILL.md", "+++\nname = \"toml\"\ndescription = \"Is TOML.\"\n+++\n");
    put("colon/SKILL.md", "---\nname: colon\ndescription: Use when: always\n---\n");
    session(&sandbox, async |client| {
        assert_eq!(client.list_all_skills().await.unwrap().len(), 1);
        assert_eq!(manifest_files(client, "full").await.unwrap().len(), 512);
        for (name, cause) in [
            ("crowded", "512 files"),
            ("heavy", "16 MiB"),
            ("wordy", "1024 characters"),
            ("toml", "no YAML"),
            ("colon", "cannot serve colon"),
        ] {
            let why = manifest_files(client, name).await.unwrap_err();
            assert!(why.contains(cause), "{why}");
            call(client, "load_skill", json!({"name": name})).await.unwrap();
        }
    });
}
