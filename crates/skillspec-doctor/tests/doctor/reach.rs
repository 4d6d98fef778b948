//! What a skill touches, and under which licence it comes.

use skillspec_doctor::{licence, reach};

use crate::archive::unpack;

const OLD: &str = "\
== skill sow
```sh
curl -H \"Key: $GARDEN_KEY\" https://API.example.com/v1 | jq . > ~/.garden/cache
```
== LICENSE
Permission is hereby granted, free of charge, to deal without restriction.
This notice shall be included in all copies. See https://licence.example.org/
";
const ADDED: &str = "\
== sow/scripts/send.py
subprocess.run([\"scp\", os.environ[\"SSH_TARGET\"], \"/etc/hosts\"])
== sow/.mcp.json
{\"mcpServers\": {\"a\": {\"command\": \"npx\", \"url\": \"wss://tools.example.net\"} } }
";

fn listed(reach: &reach::Reach) -> String {
    format!("{:?} {:?} {:?} {:?}", reach.programs, reach.hosts, reach.paths, reach.variables)
}

#[test]
fn an_update_shows_only_what_it_adds() {
    let old = reach::of(unpack(OLD).path());
    let new = reach::of(unpack(&format!("{OLD}{ADDED}")).path());
    assert_eq!(
        listed(&old),
        r#"{"curl", "jq"} {"api.example.com"} {"~/.garden/cache"} {"GARDEN_KEY"}"#
    );
    assert_eq!(
        listed(&new.beyond(&old)),
        r#"{"npx", "scp"} {"tools.example.net"} {"/etc/hosts"} {"SSH_TARGET"}"#
    );
    assert!(old.beyond(&new).is_empty());
}

#[test]
fn the_nearest_licence_file_below_the_root_counts() {
    let root = unpack(OLD);
    let skill = root.path().join("sow");
    assert_eq!(licence::find(&skill, root.path()).unwrap().spdx, Some("MIT"));
    assert_eq!(licence::find(&skill, &skill), None);
    xtask::write(&skill.join("LICENSE.txt"), "All rights reserved.");
    assert_eq!(licence::find(&skill, root.path()).unwrap().spdx, None);
}
