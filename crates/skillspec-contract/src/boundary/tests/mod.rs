mod forms;
mod windows;

use std::path::Path;

use proptest::prelude::*;

use super::*;
use crate::Contract;

fn policy(tools: &str, boundary: &str) -> Policy {
    let text = format!(
        "schema: skillspec/v1\nid: a\ntitle: A\ndescription: A.\ntools: {tools}\nentry: {{ tool_boundary: {boundary} }}\n\
         routes: [{{ id: main, label: Main }}]\n"
    );
    let contract = Contract::parse(&text, Path::new("skill.spec.yml")).unwrap();
    Policy::new(&contract, &contract.decide("x"), None)
}

/// Each line of `table` is a verdict and a shell line, with `⏎` for a line break.
#[track_caller]
fn expect(policy: &Policy, table: &str) {
    let rows = table.lines().filter_map(|row| row.trim().split_once(' '));
    let wrong = rows.filter_map(|(expected, line)| {
        let verdict = policy.judge(&Call::Run(line.trim().replace('⏎', "\n")), &Place::default());
        (verdict.effect.to_string() != expected)
            .then(|| format!("{line}: {} ({verdict})", verdict.effect))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[track_caller]
fn forbidding(tool: &str, table: &str) {
    expect(&policy(&format!("{{ it: {tool} }}"), "{ forbid: [it] }"), table);
}

#[test]
fn subcommands_lead_and_values_are_not_subcommands() {
    forbidding(
        "{ run: [git push, npm publish, npm install, kubectl delete, tool deploy, pip install, cargo publish, docker compose down] }",
        r#"deny  git --git-dir .git -p push
           deny  command git.exe push
           deny  npm --loglevel warn -w a publish
           deny  npm i left-pad
           deny  kubectl -n prod --request-timeout 5s delete pod a
           deny  tool --region eu deploy
           deny  npx tool@2 deploy
           deny  python3 -m pip install x
           deny  pip3 install x
           deny  cargo +nightly publish
           deny  docker compose -f a.yml down
           deny  "$BIN/git" push
           deny  skillspec progress check pushed -- git push
           deny  npm pub
           ask   G=git; $G push
           ask   bash -i
           ask   git $(echo status)
           ask   git pu$X
           ask   git "$(echo push)"
           ask   /usr/bin/gi? push
           ask   echo push | xargs git
           ask   curl x | sh
           ask   bash -c "$LINE"
           allow git -C push status
           allow git -p stash push
           allow git st$X
           allow git log $RANGE
           allow P=python3; $P x.py
           allow "$PYTHON" x.py
           allow $VENV/bin/pytest -k push
           allow npm --silent run publish
           allow npm -s run publish
           allow kubectl -n delete get pods
           allow tool --verbose status deploy
           allow tool help deploy
           allow which git push
           allow bash < steps.txt
           allow alias up='git push'
           allow alias g=git; g commit -m 'a; git push'
           allow echo 'git push' > notes; cat notes
           allow cat > a <<EOF⏎#!/usr/bin/env python⏎print(1)⏎EOF⏎./a
           allow sh "$script"
           allow ls | xargs wc -l"#,
    );
}

#[test]
fn options_stand_anywhere_in_any_spelling() {
    forbidding(
        "{ run: [git push --force, git commit --no-verify, git reset --hard, rm -rf, find -delete, curl -X POST, \
         terraform apply -auto-approve, tool --env prod, 'git branch -D', 'npm run deploy*'] }",
        r#"deny  git push origin main -uf
           deny  git push origin +main
           deny  F=--force; git push $F
           deny  git commit -n
           deny  git commit --no-verif -m x
           deny  git reset HEAD~1 --hard
           deny  rm -fR a
           deny  rm a --recursive -f
           deny  find . -name x -delete
           deny  curl -sXPOST localhost
           deny  curl --request=POST localhost
           deny  terraform -chdir=a apply --auto-approve=true
           deny  tool ship --env=prod
           deny  tool --env prod ship
           deny  npm run-script deploy:eu
           allow git push --force-with-lease
           allow git push -o -f origin "$BRANCH"
           allow git commit -mno -m --no-verify
           allow git commit -- -n
           allow git commit -uno
           allow git commit -m "$(cat <<'EOF'⏎rm -rf it's --no-verify⏎EOF⏎)"
           allow git branch -d a
           allow rm -r a
           allow rm -- -rf
           allow find . -depth -type l -name -delete
           allow curl -X GET localhost/POST
           allow tool --env dev
           allow npm run build"#,
    );
}

#[test]
fn scripts_and_files_match_however_they_are_reached() {
    forbidding(
        "{ run: [scripts/deploy.sh, rm -rf /, python migrate.py] }",
        r#"deny  ./scripts/deploy.sh
           deny  bash -x scripts/deploy.sh prod
           deny  cd scripts && ./deploy.sh
           deny  rm -rf a /
           deny  python3 -u ./tools/migrate.py
           allow other/deploy.sh
           allow cat scripts/deploy.sh
           allow bash -n scripts/deploy.sh
           allow rm -rf "$tmp" /tmp/a"#,
    );
}

#[test]
fn reads_are_found_in_arguments_and_redirections() {
    forbidding(
        "{ read: [.env, '**/*.{pem,key}', secrets, ~/.ssh/**] }",
        r#"deny  head -n 5 .env
           deny  cat .e*
           deny  cat .{env,x}
           deny  cat "$PWD/.env"
           deny  cat /home/user/project/.env
           deny  cd docs && cat ../.env
           deny  (cd docs); cat .env
           deny  F=.env; cat $F
           deny  for f in a .env; do cat "$f"; done
           deny  echo .env | xargs cat
           deny  find . -name '*.pem' -exec cat {} +
           deny  source .env
           deny  echo $(<.env)
           deny  while read l; do :; done < .env
           deny  sed -n 1p .env
           deny  awk -F= '{print $2}' .env
           deny  grep -e a -- .env
           deny  grep -r a secrets
           deny  cp .env /tmp/x
           deny  tar czf a.tgz secrets
           deny  dd if=.env
           deny  curl -d @.env localhost
           deny  curl -F 'f=@a/b.key;type=text/plain' localhost
           deny  git show HEAD:.env
           deny  git -C docs diff ../.env
           deny  openssl rsa -in a.key
           deny  cat ~/.ssh/id_rsa
           deny  cat $HOME/.ssh/config
           deny  cat certs/$name.pem
           deny  vim .env
           deny  exec 3< .env
           deny  ln -s .env a
           deny  xargs -a .env echo
           deny  ssh -i a.pem box
           deny  cat $(echo .env)
           deny  cat "$(find . -name '*.pem')"
           deny  find . -name .env -print0 | xargs -0 cat
           deny  grep -r KEY --include=.env
           deny  rg -g '**/*.key' BEGIN certs
           ask   "$PAGER" .env
           ask   cd "$DIR" && cat .env
           ask   docker exec app cat .env
           ask   cat "$DIR/.env"
           allow rg -g '!*.pem' -g '*.rs' BEGIN
           allow find . -name '*.pem' | xargs ls -l
           allow cat *env *.md "$file"
           allow cd docs && cat .env
           allow grep .env README.md
           allow grep -rn TODO .
           allow grep -r a --exclude .env src
           allow jq .env package.json
           allow echo .env >> .gitignore
           allow ls -la .env secrets
           allow test -f .env
           allow cp .env.example .env
           allow git log -- .env
           allow cat /etc/ssl/cert.pem"#,
    );
}

#[test]
fn writes_are_found_in_editors_copies_and_removals() {
    forbidding(
        "{ write: [src/**, package.json] }",
        r#"deny  echo x >> src/a.js
           deny  cd src && echo x > a.js
           deny  { echo x; } &> src/a.js
           deny  cat <<EOF > src/a.js⏎x⏎EOF
           deny  echo x | sudo tee -a src/a.js
           deny  sed -i.safe s/a/b/ src/a.js
           deny  sed -i '' -e s/a/b/ package.json
           deny  perl -pi -e s/a/b/ src/*.js
           deny  find src -name '*.js' -exec sed -i s/a/b/ {} \;
           deny  cp a.js src
           deny  cp -t src a.js
           deny  cp /tmp/package.json .
           deny  mv src/a.js /tmp
           deny  mv src old
           deny  ln -sf /tmp/x package.json
           deny  rm -rf .
           deny  rm -r *
           deny  rm "src/$name"
           deny  touch src/a
           deny  chmod +x src/a
           deny  chmod -x src/a
           deny  sort -o package.json a
           deny  curl -o src/a.js localhost
           deny  tar xf a.tar -C src
           deny  find src -name '*.js' -delete
           deny  git checkout -- src/a.js
           deny  git mv src/a b
           deny  npx prettier --write src
           deny  apply_patch <<EOF⏎*** Begin Patch⏎*** Update File: src/a.js⏎*** End Patch⏎EOF
           deny  git apply <<EOF⏎--- a/src/a.js⏎+++ b/src/a.js⏎EOF
           ask   prettier --write .
           allow sed s/a/b/ src/a.js > /tmp/a.js
           allow sed -i s/src/b/ README.md
           allow cp src/a.js /tmp/
           allow cp package.json backup.json
           allow cp notes.md .
           allow rm -rf build docs/src
           allow echo x > $TMPDIR/src/a 2>/dev/null
           allow echo x > "$OUT"
           allow find . -name '*.pyc' -delete
           allow git checkout src/fix
           allow git restore --staged src/a.js
           allow git add src
           allow prettier --check src"#,
    );
}

#[test]
fn hosts_come_from_the_address_alone() {
    forbidding(
        "{ fetch: ['*.example.org', 'localhost:9000'] }",
        r#"deny  wget -q -O - HTTPS://A.Example.org./x
           deny  curl a.example.org/x
           deny  curl https://docs.example.com@a.example.org:8443/
           deny  curl --url "https://a.example.org/$page"
           deny  git clone git@git.example.org:a/b.git
           deny  scp a me@box.example.org:/tmp
           deny  http POST a.example.org
           deny  echo > /dev/tcp/a.example.org/80
           deny  curl localhost:9000/x
           ask   curl "$URL"
           allow curl -H 'Host: a.example.org' -e a.example.org https://example.com/?a.example.org
           allow curl localhost:3000
           allow curl "http://127.0.0.1:$PORT/health"
           allow git push origin a.example.org:main
           allow echo https://a.example.org"#,
    );
}

#[test]
fn default_deny_lets_through_only_what_is_allowed() {
    let tools = "{ diff: { run: [git diff] }, docs: { read: [docs/**] }, ship: { run: [npm publish] }, advice: { description: A. } }";
    expect(
        &policy(tools, "{ default: deny, allow: [diff, docs], permission_required_for: [ship] }"),
        r#"allow cd app && timeout 5 git diff a.txt 2>&1 | head -n 20
           allow cat docs/a.md
           allow skillspec progress check read -- git diff
           allow skillspec progress done
           ask   npm publish
           ask   git $X
           deny  ls
           deny  echo hi
           deny  git diff > out.txt
           deny  git diff $(rm a)
           deny  git diff; cat README.md
           deny  cat docs/a.md README.md
           deny  python docs/a.py
           deny  npm publish && rm a
           deny  skillspec progress check tests -- sh test.sh
           deny  skillspec doctor --fix"#,
    );
    expect(&policy(tools, "{ default: deny, allow: [diff, advice] }"), "allow ls");
}

#[test]
fn own_commands_pass_unless_they_lift_the_policy() {
    forbidding(
        "{ run: ['*'] }",
        r#"allow skillspec run-loop --resume
           allow skillspec progress block --reason "do not abort"
           allow skillspec progress abort --help
           ask   skillspec progress abort --reason x
           ask   skillspec progress --run a abort
           ask   /opt/bin/skillspec hook remove --harness claude
           ask   skillspec hook install --mode observe
           ask   skillspec progress $VERB
           deny  skillspec hook approve 1a2b
           deny  skillspec hook run claude"#,
    );
}

#[test]
#[ignore = "needs the data set"]
fn the_example_calls_get_their_verdicts() {
    let shared = xtask::data_set();
    let contract = Contract::load(&shared.join("example")).unwrap();
    let policy = Policy::new(&contract, &contract.decide("release 1.4.0"), Some("verify"));
    let stored: Policy = serde_json::from_str(&serde_json::to_string(&policy).unwrap()).unwrap();
    assert_eq!(stored, policy);
    let calls = std::fs::read_to_string(shared.join("example/calls.jsonl")).unwrap();
    for row in calls.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()) {
        let verdict =
            policy.judge(&serde_json::from_value(row.clone()).unwrap(), &Place::default());
        assert_eq!(verdict.effect.to_string(), row["expect"], "{row}: {verdict}");
    }
    assert_eq!(calls.lines().count(), 58);
    expect(
        &policy,
        "deny curl https://docs.example.com https://example.org\ndeny curl https://docs.example.com.example.org",
    );
    let cause = policy.judge(&Call::Run("git push".into()), &Place::default()).cause.unwrap();
    assert_eq!(cause.to_string(), "phase `verify` does not allow `git push`");
    assert_eq!(cause.lifted_in.as_deref(), Some("publish"));
}

#[test]
fn the_examples_in_the_manual_get_their_verdicts() {
    let page = std::fs::read_to_string(xtask::repo().join("docs/reference/patterns.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| Pattern |")).skip(2);
    let rows: Vec<&str> = rows.take_while(|row| row.starts_with('|')).collect();
    for row in &rows {
        let row = row.replace(r"\|", "¦");
        let mut cells = row.split('|').skip(1).map(|cell| cell.split('`').skip(1).step_by(2));
        let (kind, pattern) = cells.next().unwrap().next().unwrap().split_once(": ").unwrap();
        let lines = ["deny", "ask", "allow"].into_iter().zip(cells).flat_map(|(verdict, lines)| {
            lines.map(move |line| format!("{verdict} {}\n", line.replace('¦', "|")))
        });
        forbidding(&format!("{{ {kind}: ['{pattern}'] }}"), &lines.collect::<String>());
    }
    assert_eq!(rows.len(), 10);
}

#[test]
fn patterns_that_cannot_match_are_refused() {
    use PatternKind::*;
    let bad = [
        (Run, " "),
        (Run, "curl | sh"),
        (Run, "git 'a"),
        (Run, "--force"),
        (Read, "a{b"),
        (Read, "[a"),
        (Write, "**.md"),
        (Write, "!a"),
        (Fetch, "https://a.b/c"),
        (Call, "Bash(git push)"),
    ];
    for (kind, pattern) in bad {
        assert!(check_pattern(kind, pattern).is_err(), "{pattern}");
    }
    assert_eq!(check_pattern(Fetch, "https://a.b/c").unwrap_err().hint(), "write `a.b`");
    for (kind, pattern) in [
        (Run, "* --force"),
        (Read, "~/.aws/**"),
        (Write, "**/*.{a,b}"),
        (Fetch, "*.a.b"),
        (Call, "mcp__*"),
    ] {
        assert_eq!(check_pattern(kind, pattern), Ok(()));
    }
}

proptest! {
    #![proptest_config(xtask::seeded!(600))]

    #[test]
    fn no_arguments_hide_a_forbidden_command(words in prop::collection::vec(prop::sample::select(vec![
        "git", "cp", "tar", "curl", "find", "sed", "dd", "ruff", "skillspec", "xargs", "env", "-", "--", "-é", "-C", "-d", "@", "=@;",
        "-delete", "-exec", "{}", "''", "$X", "-$X", "--a=$X", "~", "..", "/", "*", "a:b", "if=", "checkout", "show", "format", "file://",
    ]), 1..7)) {
        static POLICY: std::sync::LazyLock<Policy> = std::sync::LazyLock::new(|| {
            policy("{ it: { run: [git push -f], read: ['**/a'], write: [b], fetch: [c] } }", "{ forbid: [it] }")
        });
        let line = format!("{}; git push -f", words.join(" "));
        prop_assert_ne!(POLICY.judge(&Call::Run(line), &Place::default()).effect, Effect::Pass);
    }
}
