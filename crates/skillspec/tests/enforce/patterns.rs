//! Verdicts that depend on the disk: where a push goes, and what a search would print.

use xtask::Sandbox;

use crate::session::Session;

/// A git repository on `main`, with an open run that forbids `tool`.
fn forbidding(tool: &str) -> Sandbox {
    let sandbox = xtask::sandbox!();
    let contract = format!(
        "schema: skillspec/v1\nid: care\ntitle: Care\ndescription: Works with care.\ntools: {{ it: {tool} }}\n\
         routes: [{{ id: work, label: Work, execution_plan: {{ phases: [{{ id: one, forbid: [it] }}] }} }}]\n"
    );
    sandbox.write("care/skill.spec.yml", &contract).write("src/a.js", "// TODO: read the KEY\n");
    let commit = "git -c user.name=t -c user.email=t@example.com commit -qm first";
    sandbox.shell(&format!("git init -q -b main && git add -A && {commit}")).ok();
    Session::new(&sandbox, "claude", "first")
        .shell("skillspec run-loop care --input work --guide agent")
        .ok();
    sandbox
}

/// Each line of `table` is a verdict and a shell line, which is judged and never run.
#[track_caller]
fn expect(sandbox: &Sandbox, table: &str) {
    let session = Session::new(sandbox, "claude", "first");
    let wrong = table.lines().filter_map(|row| {
        let (expected, line) = row.trim().split_once(' ').unwrap();
        let reply = session.before(line.trim());
        (reply.decision() != expected)
            .then(|| format!("{row}: {} {}", reply.decision(), reply.text()))
    });
    let wrong: Vec<String> = wrong.collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_push_that_names_no_branch_goes_where_git_would_send_it() {
    let sandbox = forbidding("{ run: [git push * main, git push upstream] }");
    expect(
        &sandbox,
        r#"deny git push
           deny git -C src push -u origin HEAD
           deny git push origin "$(git branch --show-current)"
           pass git push origin topic
           pass git push --tags
           pass git checkout -b topic && git push -u origin HEAD
           ask  cd "$OTHER" && git push"#,
    );
    sandbox.shell("git checkout -qb topic && git config branch.topic.merge refs/heads/main").ok();
    expect(
        &sandbox,
        "pass git push
         pass git push origin @
         deny git push --all
         deny git push origin 'refs/heads/*:refs/heads/*'
         deny git -c push.default=upstream push
         deny git -c remote.pushDefault=upstream push
         deny git checkout main && git merge topic && git push",
    );
    sandbox.shell("git config remote.origin.push HEAD:main").ok();
    expect(&sandbox, "deny git push\npass git push fork");
}

#[test]
fn a_search_is_stopped_if_it_would_print_a_forbidden_file() {
    let sandbox = forbidding("{ read: [.env, '**/*.pem'] }");
    expect(&sandbox, "pass grep -r KEY .");
    sandbox.write(".env", "API_KEY=made-up\n").write("tls/site.pem", "BEGIN\n");
    expect(
        &sandbox,
        r#"deny grep -r KEY .
           deny grep -rni 'nothing\|api_key'
           deny grep -rv TODO .
           deny cd src && grep -R KEY ..
           deny grep -r BEGIN *
           deny rg BEGIN
           deny rg -S begin
           deny rg -U --multiline-dotall BEGIN.
           pass rg begin
           deny rg --hidden 'K.Y'
           deny rg -g '{.e*,a.js}' KEY
           deny git grep --untracked KEY
           deny cmd /c 'findstr /s KEY *.*'
           ask  grep -r "$TEXT" .
           ask  find . -type f | xargs grep KEY
           ask  pwsh -c 'Get-ChildItem -Recurse | Select-String BEGIN'
           pass grep -rn TODO .
           pass grep -rn 'read(' .
           pass grep -rw KEY .
           pass grep -r KEY src
           pass grep -r KEY *
           pass grep -rl KEY .
           pass grep -r KEY --exclude=.env .
           pass grep -r BEGIN --exclude-dir=tls .
           pass grep -r KEY --include='*.js' .
           pass rg KEY
           pass rg -t js BEGIN
           pass rg -g '!tls' BEGIN
           pass rg --max-depth 1 BEGIN
           pass git log | rg BEGIN
           pass git grep KEY
           pass find . -name '*.js' -exec grep KEY {} +"#,
    );
    let denial = Session::new(&sandbox, "claude", "first").before("grep -r KEY .");
    assert!(
        denial.text().contains("does not allow searching .env with `grep -r KEY .`"),
        "{denial:?}"
    );
    assert!(
        denial.text().contains("the same search with .env left out")
            && !denial.text().contains("made-up")
    );
}

#[test]
fn each_search_program_minds_ignore_files_in_its_own_way() {
    let sandbox = forbidding("{ read: [keys] }");
    sandbox.write("keys/a", "SECRET\n").write(".gitignore", "keys/\n");
    expect(
        &sandbox,
        "pass rg --hidden SECRET
         pass ag SECRET
         pass git grep SECRET
         deny rg -u SECRET
         deny rg --no-ignore-vcs SECRET
         deny ack SECRET
         deny grep -r SECRET .",
    );
    sandbox.shell("git add -f keys/a").ok();
    sandbox.write(".ignore", "keys/\n");
    expect(
        &sandbox,
        "deny git grep SECRET
         deny git grep SECRET HEAD
         pass git grep SECRET src
         pass git grep SECRET -- ':!keys'
         pass rg --no-ignore-vcs SECRET",
    );
}

/// A second name for one file is what a file system that ignores case shows.
#[test]
#[cfg(target_os = "linux")]
fn a_name_in_another_case_counts_only_if_it_is_the_same_file() {
    let sandbox = forbidding("{ read: [.env] }");
    sandbox.write(".env", "A=1\n").write(".ENV", "B=2\n");
    expect(&sandbox, "pass cat .ENV");
    sandbox.shell("ln -f .env .ENV").ok();
    expect(&sandbox, "deny cat .ENV");
}

#[test]
fn ordinary_work_passes_the_usual_forbids() {
    let sandbox = forbidding(
        "{ run: [git push --force, git push * main, git tag, git reset --hard, git clean, git branch -D, git stash, \
         git commit --no-verify, npm publish, terraform destroy, kubectl delete, 'gcloud ** delete', gh pr merge], \
         read: [.env, '**/*.pem', secrets, credentials.json], write: [migrations/**, package-lock.json] }",
    );
    sandbox
        .write(".env", "TOKEN=made-up\n")
        .write("tls/site.pem", "BEGIN\n")
        .write("credentials.json", "{}\n");
    sandbox.write("secrets/a", "b\n").write("migrations/1.sql", "").write(".gitignore", ".env\n");
    sandbox.shell("git checkout -qb topic").ok();
    let lines = r#"git status --short && git diff --stat HEAD~1
        git log --oneline --tags --grep 'git tag' -5
        git add -A && git commit -m "Do not git push --force"
        git push
        git push -u origin "$(git rev-parse --abbrev-ref HEAD)"
        git push --force-with-lease origin topic
        git fetch origin main:main && git rebase main
        git checkout main && git pull && git checkout -b fix && git push -u origin fix
        git checkout main -- src/a.js && git push
        git describe --tags $(git tag --sort=-creatordate | head -1)
        git branch --merged | grep -v main | xargs git branch -d
        git stash list | wc -l
        git reset --soft HEAD~1
        git clean -nd
        git grep -n TODO -- '*.js'
        git diff main...HEAD -- migrations
        gh pr create --base main --title 'git push' --body "$(git log -1 --format=%b)"
        gh pr view --json mergeable | jq .mergeable
        npm run lint -- --fix && npm test 2>&1 | tail -20
        npm pack --dry-run
        npx tsc --noEmit
        cargo test --workspace -- --nocapture
        python -m pytest tests/ -k 'not slow' -x
        docker compose up -d && docker compose logs -f web
        kubectl get pods -n "$NAMESPACE" -o wide
        kubectl auth can-i delete pods
        terraform plan -destroy -out plan
        gcloud run deploy "$SERVICE" --region "$REGION"
        gcloud projects add-iam-policy-binding "$PROJECT" --role roles/viewer
        gcloud container clusters get-credentials "$CLUSTER"
        grep -rn 'process.env' . --include='*.js' --include='*.json'
        grep -rnE 'TODO|FIXME' --exclude-dir=node_modules
        grep -rn "useState(" . | head
        grep -rn 'fn main() {' .
        grep -rniE 'class \w+ {' .
        grep -rn "^import" .
        rg -n 'TODO' -g '*.json'
        rg --files | grep test
        rg -C 3 'fn \w+\(' --type rust
        rg TODO -g '*'
        for name in foo bar; do grep -rn "$name" .; done
        find . -name '*.js' -not -path './node_modules/*' | xargs wc -l
        find . -type f -name '*.md' -exec cat {} +
        find . -type f | xargs grep -l TOKEN
        ls -la . secrets migrations
        cat .gitignore package-lock.json migrations/*.sql
        cp .env.example .env.local
        sed -n '1,20p' src/a.js
        tree -L 2 -I node_modules
        du -sh * | sort -h
        pwsh -c 'Get-ChildItem -Recurse -Filter *.js | Select-String TODO | Measure-Object'
        pwsh -c '$n = (git tag).Count; Write-Host "tags: $n"'
        pwsh -c 'Get-Content package.json -Raw | ConvertFrom-Json | % { $_.version }'
        cmd /c 'dir /b migrations && npm test'"#;
    let table: Vec<String> = lines.lines().map(|line| format!("pass {line}")).collect();
    expect(&sandbox, &table.join("\n"));
}
