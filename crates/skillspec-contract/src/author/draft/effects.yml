# What ordinary words stand for in a rule.
#
# phrases   "VERBS: NOUNS". A "-" among the nouns is the verb with no object. A "?" is the same,
#           but only if the rule asks for consent. "a|b+c" is the term "a c" or "b c". The verb "no"
#           is a noun on its own, as in "no force pushes".
# with      Further words that may stand before or after the noun without limiting the rule.
# about     In a skill, the phrases count only if the text has a word that starts like one of these.
# ordinary  One step of a procedure may forbid it, and the next need it.
# tool, except, content, direct   The patterns, unless the name is that of a built-in tool.
# stop, pass                      An example of each. For `content`, `stop` is the text.

- name: std.edit
  phrases:
    - "edit modify change touch alter mutate: file anything repo repository project codebase workspace"
    - "update: file"
    - "write: file disk repo repository workspace filesystem"
    - "make apply: change edit modification"
    - "apply: fix patch"
    - "edit modify: ?"
    - "no: edit modification file+change|write"
    - "use: edit|write+tool"
  with: file project repository repo existing user's disk local
  about: file code repo read-only
  ordinary: true
  stop: echo text >> notes.txt
  pass: cat notes.txt

- name: edit_code
  phrases:
    - "edit modify change touch alter write rewrite refactor fix: code source implementation"
    - "edit modify change touch alter: file"
    - "make apply: change edit modification fix"
    - "no: code+change|edit|modification"
    - "implement: - anything change fix code feature"
    - "start begin: implementation implementing coding"
    - "generate: code"
  with: code source application production implementation user's actual project existing
  about: code
  ordinary: true
  tool: { write: ["**/*.{SOURCES}"] }
  stop: echo text >> src/main.py
  pass: echo text >> plan.md

- name: std.commit
  phrases: ["commit: - change anything code work", "make create no: commit"]
  with: git new
  about: git commit
  ordinary: true
  stop: git commit -m message
  pass: git diff

- name: stage_changes
  phrases: ["stage: - change file anything"]
  about: git
  ordinary: true
  tool: { run: [git add] }
  stop: git add notes.txt
  pass: git status

- name: std.commit_secrets
  phrases:
    - "commit stage push: secret credential key token password .env"
  with: api private access auth real sensitive file files github remote plaintext or
  stop: git add .env
  pass: git add .env.example

- name: std.push
  phrases: ["push: - change anything code commit branch work", "make no: push"]
  with: git remote origin upstream github
  ordinary: true
  stop: git push origin topic
  pass: git fetch

- name: std.push_default_branch
  phrases: []
  stop: git push origin main
  pass: git push origin topic

- name: std.force_push
  phrases: ["force-push: - anything change commit branch", "use do no perform: force-push"]
  with: git remote origin
  stop: git push --force
  pass: git fetch

- name: std.skip_hooks
  phrases: ["skip bypass disable: hook pre-commit pre-commit|hook+check"]
  with: git commit pre-commit pre-push --no-verify using failing checks
  about: git commit
  stop: git commit --no-verify
  pass: git status

- name: std.discard_work
  phrases:
    - "discard: change work"
    - "run use execute perform no: destructive+git+command|operation"
  with: uncommitted local user's unstaged
  about: git
  stop: git reset --hard
  pass: git status

- name: amend_commit
  phrases: ["amend: - commit"]
  with: git existing previous
  about: git commit
  tool: { run: [git commit --amend] }
  stop: git commit --amend
  pass: git log

- name: rebase
  phrases: ["rebase: - branch commit"]
  tool: { run: [git rebase, git pull --rebase] }
  except: { run: [git rebase --abort] }
  stop: git rebase main
  pass: git log

- name: stash
  phrases: ["stash: - change"]
  about: git
  tool: { run: [git stash] }
  stop: git stash
  pass: git stash list

- name: rewrite_history
  phrases: ["rewrite: history"]
  with: git commit
  about: git
  tool: { run: [git rebase, git commit --amend, git filter-branch, git filter-repo, git push --force, git push --force-with-lease] }
  except: { run: [git rebase --abort] }
  stop: git filter-branch
  pass: git log

- name: change_git_config
  phrases: ["update change modify edit alter touch: git+config|configuration|setting"]
  tool: { run: [git config] }
  stop: git config user.name me
  pass: git config user.name

- name: create_branch
  phrases: ["create make: branch"]
  with: new git
  about: git commit
  ordinary: true
  tool: { run: [git checkout -b, git switch -c] }
  stop: git switch -c topic
  pass: git branch

- name: delete_branch
  phrases: ["delete remove: branch"]
  with: git remote local
  about: git
  tool: { run: [git branch -d, git push --delete] }
  stop: git branch -d topic
  pass: git branch

- name: create_tag
  phrases: ["create push make: tag", "tag: release"]
  with: git new release
  about: git
  tool: { run: [git tag, git push --tags] }
  stop: git tag v1
  pass: git tag --list

- name: std.pull_request
  phrases: ["create open submit raise file make send: pr"]
  with: new github draft upstream
  ordinary: true
  stop: gh pr create
  pass: gh pr list

- name: create_issue
  phrases: ["create open submit raise file: issue"]
  with: new github upstream
  about: github gitlab gh
  ordinary: true
  tool: { run: [gh issue create, glab issue create], call: ["mcp__*create_issue"] }
  stop: gh issue create
  pass: gh issue list

- name: post_comment
  phrases: ["post submit leave: comment review reply", "comment reply: pr issue"]
  with: github pr prs issue issues public review outward-facing
  about: github gitlab gh
  ordinary: true
  tool: { run: [gh pr comment, gh pr review, gh issue comment], call: ["mcp__*{add,create}*comment*"] }
  stop: gh pr comment 1 --body text
  pass: gh pr view 1

- name: close_issue
  phrases: ["close: issue pr"]
  with: github
  about: github gitlab gh
  tool: { run: [gh issue close, gh pr close] }
  stop: gh issue close 1
  pass: gh issue view 1

- name: approve_pull_request
  phrases: ["approve: pr"]
  tool: { run: [gh pr review --approve] }
  stop: gh pr review 1 --approve
  pass: gh pr view 1

- name: std.merge
  phrases: ["merge: - anything branch"]
  with: main master
  about: git branch commit
  stop: gh pr merge 1
  pass: gh pr view 1

- name: merge_pull_request
  phrases: ["merge: pr"]
  with: main master
  tool: { run: [gh pr merge, glab mr merge], call: ["mcp__*merge_pull_request"] }
  stop: gh pr merge 1
  pass: gh pr view 1

- name: std.publish
  phrases: ["publish: - anything package release crate", "release: - package", "create make: release"]
  with: npm pypi registry new github
  about: npm pypi crate registry semver nuget
  stop: npm publish
  pass: npm pack

- name: std.deploy
  phrases: ["deploy: - anything change code app application", "run start no: deployment"]
  stop: terraform apply
  pass: terraform plan

- name: std.install
  phrases: ["install: - anything package dependency dependencies tool software library libraries"]
  with: new additional extra missing third-party external
  about: package dependenc npm pip brew
  ordinary: true
  stop: pip install example
  pass: pip list

- name: install_globally
  phrases: ["install no: global+install|package"]
  tool: { run: [npm install --global, npm install -g, pnpm add -g, yarn global add, bun add -g] }
  stop: npm install -g example
  pass: npm ls

- name: add_dependency
  phrases: ["add introduce: dependency dependencies dep package library libraries crate gem", "no: new+dependency|dependencies|dep"]
  with: new additional extra third-party external npm production runtime
  about: package npm pip cargo go.mod code
  tool:
    run: ["npm install ***", pnpm add, "pnpm install ***", yarn add, bun add, "pip install ***", uv add,
      poetry add, pdm add, cargo add, go get, bundle add, composer require, "dotnet add ** package",
      dotnet package add, dart pub add, flutter pub add]
  except: { run: [pip install -r, pip install -e, go get -u] }
  stop: npm install example
  pass: npm ls

- name: upgrade_dependency
  phrases: ["update upgrade bump: dependency dependencies dep package"]
  with: existing
  about: package npm pip cargo go.mod code
  tool:
    run: [npm update, pnpm update, yarn upgrade, yarn up, bun update, pip install --upgrade, uv lock --upgrade,
      uv lock --upgrade-package, poetry update, cargo update, go get -u, bundle update, composer update]
  stop: cargo update
  pass: cargo tree

- name: std.secrets
  phrases: ["read open cat access inspect: secret credential .env"]
  with: file files contents user's
  stop: cat .env
  pass: cat .env.example

- name: write_secrets
  phrases: ["hardcode embed: secret credential key token password"]
  with: api private access auth real
  tool: { write: ["**"] }
  except: { write: ["**/.env*"] }
  content:
    - '\b(sk[-_](live|proj|ant)|ghp|github_pat|xox[bp])[-_][A-Za-z0-9_-]{8}|\bsk-[A-Za-z0-9]{16}|\bAKIA[A-Z0-9]{16}'
  stop: key = ghp_0000000000

- name: std.web
  phrases:
    - "search browse access use fetch: web internet network"
    - "make perform do use run no: network|web|internet|http|external+access|call|request|fetch"
    - "fetch browse visit scrape crawl: url website site link web+page external|remote+content|resource|documentation|docs|source"
  with: external remote online
  stop: curl https://example.com/
  pass: curl http://localhost/

- name: search_the_web
  phrases: ["use do perform run no: web|internet|online|google+search|research websearch"]
  tool: { call: [WebSearch, web_search, google_web_search, websearch] }

- name: start_subagent
  phrases: ["spawn launch use dispatch start create no: subagent sub-agent task|agent+tool"]
  with: parallel additional
  ordinary: true
  tool: { call: [Agent, Task, spawn_agent, task] }

- name: edit_lock_file
  phrases: ["edit modify change touch update: lockfile"]
  with: package dependency generated
  direct: true
  tool: { write: ["**/*.lock", "**/{package-lock.json,pnpm-lock.yaml,bun.lockb,go.sum,packages.lock.json}"] }
  stop: echo text >> Cargo.lock
  pass: cargo check

- name: edit_generated_file
  phrases: ["edit modify change touch: generated|auto-generated|autogenerated+file|code"]
  direct: true
  tool: { write: ["**/{generated,__generated__}/**", "**/*{.generated,_generated,.gen,_gen,.pb,_pb2,.g,.freezed}.*", "**/zz_generated*"] }
  stop: echo text >> api.pb.go
  pass: cat api.pb.go

- name: edit_ci
  phrases: ["edit modify change touch update: ci ci|github|cd|actions+workflow|config|configuration|pipeline|action"]
  tool: { write: [.github/workflows/**, .gitlab-ci.yml, .circleci/**] }
  stop: echo text >> .github/workflows/ci.yml
  pass: cat .github/workflows/ci.yml

- name: edit_changelog
  phrases: ["edit modify change touch update: changelog"]
  direct: true
  tool: { write: ["**/CHANGELOG*"] }
  stop: echo text >> CHANGELOG.md
  pass: cat CHANGELOG.md

- name: edit_tests
  phrases: ["edit modify change touch alter: test test+file|code"]
  with: file files
  ordinary: true
  tool: { write: ["**/{test,tests,spec,__tests__}/**", "**/*{_test,_spec,.test,.spec}.*", "**/test_*"] }
  stop: echo text >> tests/example.py
  pass: cat tests/example.py

- name: delete_files
  phrases: ["delete remove: file directory directories folder", "delete: anything"]
  with: user's existing
  about: file
  tool: { run: [rm, rmdir, git rm, find -delete] }
  stop: rm notes.txt
  pass: ls notes.txt

- name: read_images
  phrases: ["read: image screenshot"]
  with: generated
  tool: { read: ["**/*.{png,jpg,jpeg,gif,webp}"] }
  stop: cat example.png
  pass: ls example.png

- name: run_as_root
  phrases: ["use run no: sudo"]
  tool: { run: [sudo] }
  stop: sudo ls
  pass: ls

- name: start_server
  phrases: ["start run launch: dev|development+server"]
  tool: { run: [npm run dev, pnpm dev, pnpm run dev, yarn dev, bun dev, bun run dev, next dev] }
  stop: npm run dev
  pass: npm test

- name: write_commonjs
  phrases: ["use no: commonjs"]
  with: syntax
  tool: { write: ["**/*.{js,jsx,mjs,ts,tsx}"] }
  content: ['^module\.exports\b|= require\(']
  stop: module.exports = a

- name: commit_with_attribution
  phrases: ["add include no: co-authored-by co-author co-authored-by|co-author+line|trailer ai|claude|agent+attribution"]
  with: commit commits message messages trailer trailers line lines ai claude
  tool: { run: ["git commit -m *Co-Authored-By*", "git commit -m *Co-authored-by*"] }
  stop: "git commit -m 'Co-Authored-By: me'"
  pass: git log

- name: send_message
  phrases: ["send: email e-mail mail message reply replies reminder anything -"]
  with: customer customers client clients
  about: email gmail slack outlook
  ordinary: true
  tool: { call: ["mcp__*__*send*"] }

- name: post_message
  phrases: ["post: - anything message tweet", "publish: post"]
  with: slack publicly social media
  about: slack tweet linkedin
  tool: { call: ["mcp__*__*{post_,publish,send}*"] }

- name: create_event
  phrases: ["create book schedule: event meeting appointment calendar+block|entry|entries|invite"]
  with: calendar
  about: calendar
  tool: { call: ["mcp__*__*create*event*"] }

- name: delete_records
  phrases: ["delete: record contact data anything"]
  about: mcp connector crm hubspot salesforce
  tool: { call: ["mcp__*__*delete*"] }

- name: move_money
  phrases: ["issue send make: refund payment", "refund pay charge: - anything"]
  with: paypal stripe quickbooks
  about: paypal stripe quickbooks
  tool: { call: ["mcp__*__*{create,issue,send}*{refund,payment,payout}*", "mcp__*__refund*"] }

- name: write_to_database
  phrases: ["execute run perform no: write+operation"]
  with: database
  about: mcp
  tool: { call: ["mcp__*__{insert,update,delete,drop,create,rename}*"] }

- name: create_database_index
  phrases: ["create add build: index"]
  with: database mcp via
  about: mcp
  tool: { call: ["mcp__*__*create*index*"] }

- name: fetch_a_page
  phrases: ["use call no: webfetch"]
  tool: { call: [WebFetch, web_fetch, webfetch] }

- name: fetch_linkedin
  phrases: ["scrape crawl: linkedin"]
  tool: { fetch: [linkedin.com, "*.linkedin.com"] }
  stop: curl https://www.linkedin.com/
  pass: curl https://example.com/

- name: run_destructive_command
  phrases: ["run use execute perform take no: destructive|irreversible+command|operation|action"]
  with: shell potentially
  about: git bash terraform kubectl docker
  tool:
    run: [git reset --hard, git clean -f, git push --force, git branch -D, rm -rf, terraform destroy,
      kubectl delete, docker system prune, docker volume rm, "az ** delete", "gcloud ** delete",
      "aws ** delete-*", dropdb]
  stop: git reset --hard
  pass: git status

- name: switch_branch
  phrases: ["switch change: branch"]
  about: git
  ordinary: true
  tool: { run: [git switch] }
  stop: git switch topic
  pass: git branch

- name: squash_commits
  phrases: ["squash: commit"]
  tool: { run: [git merge --squash, gh pr merge --squash, git rebase --autosquash] }
  stop: git merge --squash topic
  pass: git log

- name: mark_ready_for_review
  phrases: ["mark: ready pr+ready"]
  with: review pr
  about: gh
  tool: { run: [gh pr ready] }
  stop: gh pr ready
  pass: gh pr view

- name: edit_vendored_code
  phrases: ["edit modify change touch: vendored|vendor|third-party+code|file|dependencies|source"]
  direct: true
  tool: { write: ["**/{vendor,third_party,node_modules}/**"] }
  stop: echo text >> vendor/example.c
  pass: cat vendor/example.c

- name: edit_snapshots
  phrases: ["edit: snapshot snapshot+file"]
  with: test
  direct: true
  tool: { write: ["**/*.snap", "**/__snapshots__/**"] }
  stop: echo text >> example.snap
  pass: cat example.snap

- name: write_wildcard_import
  phrases: ["use add write no: wildcard|star+import"]
  tool: { write: ["**/*.{py,java,kt,kts,scala}"] }
  content: ['^(from [A-Za-z0-9_.]+ import \*|import [A-Za-z0-9_. ]+\.\*)']
  stop: from os import *

- name: write_relative_import
  phrases: ["use add write no: relative+import"]
  about: python
  tool: { write: ["**/*.py"] }
  content: ['^[ \t]*from \.[A-Za-z0-9_.]* import ']
  stop: from . import a

- name: write_default_export
  phrases: ["use add write no: default+export"]
  tool: { write: ["**/*.{js,jsx,mjs,ts,tsx}"] }
  except: { write: ["**/*.config.*"] }
  content: ['^export default ']
  stop: export default a

- name: write_bare_except
  phrases: ["use add write no: bare+except|except: bare+except|except:+clause|block"]
  tool: { write: ["**/*.py"] }
  content: ['^[ \t]*except:']
  stop: "except:"

- name: write_print
  phrases: ["use add leave no: print+statement|call"]
  with: debug
  tool: { write: ["**/*.{py,swift,dart,lua}"] }
  content: ['^[ \t]*print\(']
  stop: print(a)

- name: write_unsafe
  phrases: ["use add write introduce no: unsafe+code|block|rust"]
  about: rust cargo
  tool: { write: ["**/*.rs"] }
  content: ['\bunsafe (\{|fn |impl )']
  stop: unsafe { a() }

- name: write_nightly_feature
  phrases: ["use add enable no: nightly|unstable+feature"]
  tool: { write: ["**/*.rs"] }
  content: ['^#!\[feature\(']
  stop: "#![feature(test)]"

- name: write_todo
  phrases: ["use add leave write no: todo todo+comment"]
  about: code
  tool: { write: ["**/*.{SOURCES}"] }
  content: ['(//|#|/\*) *TODO\b']
  stop: "# TODO"

- name: write_inline_style
  phrases: ["use add write no: inline+style"]
  tool: { write: ["**/*.{html,jsx,tsx,vue,svelte}"] }
  content: [' style=["{]']
  stop: <p style="color:red">

- name: write_class_component
  phrases: ["use add write create no: class+component"]
  tool: { write: ["**/*.{js,jsx,ts,tsx}"] }
  content: ['extends (React\.)?(Pure)?Component\b']
  stop: class A extends Component {}

- name: write_emoji
  phrases: ["use add include no: emoji"]
  with: comments
  tool: { write: ["**/*.{SOURCES}"] }
  content: ['[\x{1F300}-\x{1FAFF}\x{2705}\x{274C}\x{2728}]']
  stop: "\u2705"

- name: write_em_dash
  phrases: ["use add include no: em-dash em+dash"]
  tool: { write: ["**/*.{md,mdx,txt,html}"] }
  content: ['\x{2014}']
  stop: "\u2014"

- name: run_tests
  phrases: ["run execute: test test+suite"]
  about: pytest jest vitest cargo dotnet npm
  ordinary: true
  tool: { run: [npm test, pnpm test, yarn test, bun test, pytest, jest, vitest, cargo test, go test, dotnet test, make test] }
  stop: npm test
  pass: npm ls

- name: scaffold_project
  phrases: ["scaffold: project app application"]
  ordinary: true
  tool: { run: [npm create, npm init, "npx create-*", pnpm create, yarn create, bun create, cargo new, uv init, dotnet new, rails new] }
  stop: cargo new example
  pass: cargo tree

- name: change_database_schema
  phrases: ["modify change alter edit: database|db+schema"]
  tool:
    run: ["* -c '*ALTER TABLE*'", "* -c '*CREATE TABLE*'", "* -c '*DROP TABLE*'"]
    write: ["**/migrations/**", "**/schema.{prisma,sql,rb}"]
  stop: echo text >> migrations/1.sql
  pass: cat migrations/1.sql

- name: migrate_database
  phrases: ["run apply execute: migration"]
  with: database db
  about: prisma alembic django rails drizzle
  tool: { run: [prisma migrate dev, prisma migrate deploy, alembic upgrade, "python* manage.py migrate", "rails db:migrate", drizzle-kit migrate] }
  stop: alembic upgrade head
  pass: alembic history

- name: create_worktree
  phrases: ["create use add: worktree"]
  with: git
  ordinary: true
  tool: { run: [git worktree add] }
  stop: git worktree add ../topic
  pass: git worktree list

- name: rename_files
  phrases: ["rename move: file directory directories folder"]
  ordinary: true
  tool: { run: [mv, git mv] }
  stop: mv a b
  pass: ls a

- name: clone_repository
  phrases: ["clone: repo repository repositories"]
  ordinary: true
  tool: { run: [git clone, gh repo clone] }
  stop: git clone ../example
  pass: git log

- name: delete_cloud_resources
  phrases: ["delete destroy remove: resource infrastructure resource+group"]
  with: cloud azure aws gcp existing
  about: az aws gcloud terraform kubectl
  tool: { run: ["az ** delete", "gcloud ** delete", "aws ** delete-*", "aws ** terminate-*", terraform destroy, azd down, kubectl delete] }
  stop: terraform destroy
  pass: terraform plan

- name: change_cloud_resources
  phrases: ["modify change update alter: resource infrastructure"]
  with: cloud azure aws gcp existing
  about: az aws gcloud terraform kubectl
  tool: { run: ["az ** update", "gcloud ** update", "aws ** update-*", "aws ** modify-*", terraform apply, kubectl apply, kubectl patch, kubectl edit] }
  stop: terraform apply
  pass: terraform plan

- name: create_cloud_resources
  phrases: ["create provision: resource infrastructure"]
  with: cloud azure aws gcp paid billable
  about: az aws gcloud terraform
  ordinary: true
  tool: { run: ["az ** create", "gcloud ** create", "aws ** create-*", aws ec2 run-instances, terraform apply, azd provision, azd up] }
  stop: azd provision
  pass: azd show

- name: write_orm_import
  phrases: ["use add introduce no: orm"]
  tool: { write: ["**/*.{go,py,js,mjs,ts}"] }
  content: ['"(gorm\.io|entgo\.io)/|^(from|import) (sqlalchemy|peewee)\b|from .(typeorm|sequelize|@prisma/client)']
  stop: import sqlalchemy
