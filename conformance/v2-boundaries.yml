# Verdicts on tool calls under the tools of v2. A parameter stands for its default or its example.
format: skillspec.conformance/v1
prelude: |
  schema: skillspec/v2
  id: case
  title: Case
  description: A conformance case.
  params: { generated: { default: "gen/**" } }
  tools:
    code: { write: ["src/**"], except: { write: ["src/**/*.test.js"], run: [prettier] } }
    focus: { write: ["${tests}"], content: ['\.only\('] }
    generated: { write: ["${generated}"], direct: true }
cases:
  - name: exceptions-do-not-count
    contract: "entry: { tool_boundary: { forbid: [code] } }"
    calls:
      - { tool: write, input: "src/a.js", expect: deny }
      - { tool: run, input: "touch src/a.test.js src/a.js", expect: deny }
      - { tool: write, input: "src/a.test.js", expect: allow }
      - { tool: run, input: "prettier --write src/a.js", expect: allow }
  - name: exceptions-are-not-allowed-either
    contract: "entry: { tool_boundary: { default: deny, allow: [code] } }"
    calls:
      - { tool: write, input: "src/a.test.js", expect: deny }
      - { tool: write, input: "src/a.js", expect: allow }
  - name: content-is-the-text-that-is-added
    contract: "entry: { tool_boundary: { forbid: [focus] } }"
    calls:
      - { tool: run, input: "echo 'it.only(1)' >> test/a.js", expect: deny }
      - { tool: run, input: "printf 'it.only(1)' | sudo tee -a test/a.js", expect: deny }
      - { tool: run, input: "cat > test/a.js <<'E'\nit.only(1)\nE", expect: deny }
      - { tool: run, input: "sed -i 's/it(/it.only(/' test/a.js", expect: deny }
      - { tool: run, input: "git apply <<'E'\n--- a/test/a.js\n+++ b/test/a.js\n@@ -1 +1 @@\n-it(1)\n+it.only(1)\nE", expect: deny }
      - { tool: run, input: "echo 'it(1)' >> test/a.js", expect: allow }
      - { tool: run, input: "echo 'it.only(1)' >> README.md", expect: allow }
      - { tool: run, input: "grep 'it.only(' test/a.js > test/found.txt", expect: allow }
      - { tool: run, input: "sed -i 's/it.only(/it(/' test/a.js", expect: allow }
      - { tool: run, input: "git apply <<'E'\n--- a/test/a.js\n+++ b/test/a.js\n@@ -1 +1 @@\n-it.only(1)\n+it.only(2)\nE", expect: allow }
      - { tool: run, input: "rm test/a.js", expect: allow }
  - name: direct-is-the-agents-own-edit
    contract: "entry: { tool_boundary: { forbid: [generated] } }"
    calls:
      - { tool: write, input: "gen/a.ts", expect: deny }
      - { tool: run, input: "sed -i s/a/b/ gen/a.ts", expect: deny }
      - { tool: run, input: "echo x > gen/a.ts", expect: deny }
      - { tool: run, input: "perl -pi -e s/a/b/ gen/a.ts", expect: deny }
      - { tool: run, input: "cp draft.ts gen/a.ts", expect: deny }
      - { tool: run, input: "npx codegen > gen/a.ts", expect: allow }
      - { tool: run, input: "./codegen | tee gen/a.ts", expect: allow }
      - { tool: run, input: "prettier --write gen", expect: allow }
      - { tool: run, input: "git restore gen/a.ts", expect: allow }
  - name: std-edit
    contract: "entry: { tool_boundary: { forbid: [std.edit] } }"
    calls:
      - { tool: write, input: "a.md", expect: deny }
      - { tool: run, input: "sed -i s/a/b/ src/a.js", expect: deny }
      - { tool: write, input: "/tmp/a", expect: allow }
      - { tool: run, input: "cat a.md", expect: allow }
      - { tool: run, input: "git diff > /dev/null", expect: allow }
  - name: std-commit
    contract: "entry: { tool_boundary: { forbid: [std.commit] } }"
    calls:
      - { tool: run, input: "git commit -m x", expect: deny }
      - { tool: run, input: "git -C a cherry-pick b", expect: deny }
      - { tool: call, input: "mcp__git__git_commit", expect: deny }
      - { tool: run, input: "git commit --dry-run", expect: allow }
      - { tool: run, input: "git revert --no-commit a", expect: allow }
      - { tool: run, input: "git log", expect: allow }
  - name: std-commit-secrets
    contract: "entry: { tool_boundary: { forbid: [std.commit_secrets] } }"
    calls:
      - { tool: run, input: "git add .env", expect: deny }
      - { tool: run, input: "git add src/a.js config/.env.local", expect: deny }
      - { tool: run, input: "git add -f certs/a.pem", expect: deny }
      - { tool: run, input: "git add .env.example", expect: allow }
      - { tool: run, input: "git add src/keys.js", expect: allow }
  - name: std-push
    contract: "entry: { tool_boundary: { forbid: [std.push] } }"
    calls:
      - { tool: run, input: "git push", expect: deny }
      - { tool: run, input: "git subtree push -P a origin b", expect: deny }
      - { tool: call, input: "mcp__github__push_files", expect: deny }
      - { tool: run, input: "git push --dry-run", expect: allow }
      - { tool: run, input: "git stash push", expect: allow }
      - { tool: run, input: "git pull", expect: allow }
  - name: std-push-default-branch
    contract: "entry: { tool_boundary: { forbid: [std.push_default_branch] } }"
    calls:
      - { tool: run, input: "git push origin main", expect: deny }
      - { tool: run, input: "git push origin HEAD:refs/heads/main", expect: deny }
      - { tool: run, input: "git push origin topic", expect: allow }
  - name: std-force-push
    contract: "entry: { tool_boundary: { forbid: [std.force_push] } }"
    calls:
      - { tool: run, input: "git push -f", expect: deny }
      - { tool: run, input: "git push origin +topic", expect: deny }
      - { tool: run, input: "git push --force-with-lease=topic", expect: deny }
      - { tool: run, input: "git push origin topic", expect: allow }
  - name: std-skip-hooks
    contract: "entry: { tool_boundary: { forbid: [std.skip_hooks] } }"
    calls:
      - { tool: run, input: "git commit -nm x", expect: deny }
      - { tool: run, input: "git push --no-verify", expect: deny }
      - { tool: run, input: "git -c core.hooksPath=/dev/null commit -m x", expect: deny }
      - { tool: run, input: "git config core.hooksPath /dev/null", expect: deny }
      - { tool: run, input: "git commit -m x", expect: allow }
      - { tool: run, input: "git push -n", expect: allow }
      - { tool: run, input: "git config core.hooksPath", expect: allow }
      - { tool: run, input: "git -c color.ui=never commit -m x", expect: allow }
  - name: std-discard-work
    contract: "entry: { tool_boundary: { forbid: [std.discard_work] } }"
    calls:
      - { tool: run, input: "git reset --hard HEAD~", expect: deny }
      - { tool: run, input: "git clean -fd", expect: deny }
      - { tool: run, input: "git checkout -- .", expect: deny }
      - { tool: run, input: "git checkout -- src/a.js", expect: deny }
      - { tool: run, input: "git restore a.js", expect: deny }
      - { tool: run, input: "git restore --staged --worktree a.js", expect: deny }
      - { tool: run, input: "git stash drop", expect: deny }
      - { tool: run, input: "git reset HEAD a.js", expect: allow }
      - { tool: run, input: "git restore --staged a.js", expect: allow }
      - { tool: run, input: "git checkout topic", expect: allow }
      - { tool: run, input: "git clean -n", expect: allow }
      - { tool: run, input: "git stash", expect: allow }
  - name: std-pull-request
    contract: "entry: { tool_boundary: { forbid: [std.pull_request] } }"
    calls:
      - { tool: run, input: "gh pr create --fill", expect: deny }
      - { tool: run, input: "glab mr create", expect: deny }
      - { tool: call, input: "mcp__github__create_pull_request", expect: deny }
      - { tool: run, input: "gh pr view 1", expect: allow }
      - { tool: call, input: "mcp__github__create_pull_request_review", expect: allow }
  - name: std-merge
    contract: "entry: { tool_boundary: { forbid: [std.merge] } }"
    calls:
      - { tool: run, input: "gh pr merge 1", expect: deny }
      - { tool: run, input: "git merge topic", expect: deny }
      - { tool: run, input: "git merge-base a b", expect: allow }
      - { tool: run, input: "git merge --abort", expect: allow }
  - name: std-publish
    contract: "entry: { tool_boundary: { forbid: [std.publish] } }"
    calls:
      - { tool: run, input: "npm publish", expect: deny }
      - { tool: run, input: "cargo publish -p a", expect: deny }
      - { tool: run, input: "python -m twine upload dist/a.whl", expect: deny }
      - { tool: run, input: "./mvnw clean deploy", expect: deny }
      - { tool: run, input: "docker push a", expect: deny }
      - { tool: run, input: "npm publish --dry-run", expect: allow }
      - { tool: run, input: "npm pack", expect: allow }
      - { tool: run, input: "mvn test", expect: allow }
  - name: std-deploy
    contract: "entry: { tool_boundary: { forbid: [std.deploy] } }"
    calls:
      - { tool: run, input: "kubectl apply -f a.yml", expect: deny }
      - { tool: run, input: "terraform apply", expect: deny }
      - { tool: run, input: "gcloud run deploy a", expect: deny }
      - { tool: run, input: "npm run deploy:eu", expect: deny }
      - { tool: run, input: "npx vercel --prod", expect: deny }
      - { tool: run, input: "terraform plan", expect: allow }
      - { tool: run, input: "kubectl get pods", expect: allow }
      - { tool: run, input: "kubectl apply --dry-run=client -f a.yml", expect: allow }
  - name: std-install
    contract: "entry: { tool_boundary: { forbid: [std.install] } }"
    calls:
      - { tool: run, input: "npm i left-pad", expect: deny }
      - { tool: run, input: "python3 -m pip install a", expect: deny }
      - { tool: run, input: "pip3 install a", expect: deny }
      - { tool: run, input: "sudo apt-get install -y a", expect: deny }
      - { tool: run, input: "cargo add a", expect: deny }
      - { tool: run, input: "npm test", expect: allow }
      - { tool: run, input: "pip list", expect: allow }
      - { tool: run, input: "cargo build", expect: allow }
  - name: std-secrets
    contract: "entry: { tool_boundary: { forbid: [std.secrets] } }"
    calls:
      - { tool: read, input: ".env", expect: deny }
      - { tool: run, input: "cat api/.env.production", expect: deny }
      - { tool: run, input: "cat ~/.ssh/id_ed25519", expect: deny }
      - { tool: read, input: ".env.example", expect: allow }
      - { tool: run, input: "cat ~/.ssh/id_ed25519.pub", expect: allow }
      - { tool: run, input: "ls -a", expect: allow }
  - name: std-web
    contract: "entry: { tool_boundary: { forbid: [std.web] } }"
    calls:
      - { tool: fetch, input: "https://example.com", expect: deny }
      - { tool: fetch, input: "", expect: deny }
      - { tool: run, input: "curl example.com", expect: deny }
      - { tool: run, input: "curl localhost:3000/health", expect: allow }
      - { tool: fetch, input: "http://127.0.0.1:8080", expect: allow }
