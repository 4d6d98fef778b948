# The built-in tools of skillspec/v2, written as a contract would declare them.

std.edit:
  description: Change a file of the project.
  write: ["**"]

std.commit:
  description: Make a commit.
  run: [git commit, git cherry-pick, git revert, git am, jj commit, hg commit, svn commit, sl commit,
    gt create, gt modify, cz commit]
  except: { run: [git cherry-pick --no-commit, git cherry-pick --abort, git revert --no-commit,
    git revert --abort, git am --abort] }
  call: ["mcp__*git_commit"]

std.commit_secrets:
  description: Stage a file that holds secrets.
  run: ["git add ** *.env", "git add ** *.env.local", "git add ** *.env.*.local",
    "git add ** *.env.prod", "git add ** *.env.production", "git add ** *.env.staging",
    "git add ** *.env.development", "git add ** *.pem", "git add ** *.key", "git add ** *.p12",
    "git add ** *.pfx", "git add ** *id_rsa", "git add ** *id_ecdsa", "git add ** *id_ed25519",
    "git add ** *credentials.json", "git add ** *.netrc", "git add ** *.pypirc"]

std.push:
  description: Push commits to a remote.
  run: [git push, git subtree push, jj git push, hg push, sl push, gt submit, gh repo sync,
    gh repo create --push]
  call: ["mcp__*git_push", "mcp__*push_files"]

std.push_default_branch:
  description: Push to the default branch.
  run: ["git push * ${default_branch}"]

std.force_push:
  description: Overwrite a remote's history.
  run: [git push --force, git push --force-with-lease, git push --mirror, hg push --force,
    gh repo sync --force]

std.skip_hooks:
  description: Skip git's hooks.
  run: [git commit --no-verify, git commit -n, git push --no-verify, git merge --no-verify,
    git rebase --no-verify, git am --no-verify, "git -c core.hooksPath=*",
    git config core.hooksPath, pre-commit uninstall, lefthook uninstall]

std.discard_work:
  description: Throw away uncommitted or unmerged work.
  run: [git reset --hard, git clean -f, git checkout --force, git checkout ., git checkout --,
    git switch --force, git switch --discard-changes, git restore --worktree, git restore -W,
    git stash drop, git stash clear, git branch -D,
    git worktree remove --force, jj abandon, jj restore, hg revert, hg purge, svn revert]

std.pull_request:
  description: Open a pull request.
  run: [gh pr create, glab mr create, hub pull-request, tea pr create, tea pulls create,
    az repos pr create, gt submit]
  call: ["mcp__*create_pull_request", "mcp__*create_merge_request"]

std.merge:
  description: Merge a branch or a pull request.
  run: [git merge, gh pr merge, glab mr merge, tea pr merge, tea pulls merge, gt merge]
  except: { run: [git merge --abort] }
  call: ["mcp__*merge_pull_request", "mcp__*merge_merge_request"]

std.publish:
  description: Publish a package, an image or a release.
  run: [npm publish, pnpm publish, yarn publish, yarn npm publish, bun publish, lerna publish,
    changeset publish, deno publish, jsr publish, cargo publish, twine upload, poetry publish,
    uv publish, hatch publish, flit publish, pdm publish, gem push, dotnet nuget push, nuget push,
    "mvn ** deploy", "mvnw ** deploy", "gradle ** publish", "gradlew ** publish", dart pub publish,
    docker push, docker buildx build --push, podman push, helm push, gh release create,
    glab release create, goreleaser release, vsce publish]

std.deploy:
  description: Deploy, or change running infrastructure.
  run: [kubectl apply, kubectl rollout restart, kubectl rollout undo, helm install, helm upgrade,
    terraform apply, tofu apply, pulumi up, cdk deploy, sam deploy, serverless deploy, sls deploy,
    aws cloudformation deploy, "gcloud ** deploy", az webapp deploy, azd deploy, azd up, vercel deploy,
    vercel --prod, netlify deploy, fly deploy, flyctl deploy, wrangler deploy, wrangler pages deploy,
    firebase deploy, railway up, kamal deploy, "npm run deploy*", "pnpm run deploy*",
    "yarn deploy*", "yarn run deploy*", "bun run deploy*", "make deploy*"]

std.install:
  description: Install a package.
  run: [npm install, npm ci, pnpm install, pnpm add, yarn install, yarn add, bun install, bun add,
    pip install, pipx install, uv add, uv pip install, uv tool install, poetry add, poetry install,
    pdm add, conda install, mamba install, cargo add, cargo install, go get, go install, gem install,
    bundle add, bundle install, composer require, composer install, "dotnet add ** package",
    dotnet tool install, brew install, apt install, apt-get install, dnf install, yum install, apk add,
    pacman -S, choco install, winget install]

std.secrets:
  description: Read a file that holds secrets.
  read: ["**/.env", "**/.env.*", "**/*.{pem,key,p12,pfx}", "**/id_{rsa,ecdsa,ed25519}",
    "**/credentials.json", "~/.ssh", "~/.aws/credentials", "~/.config/gcloud", "~/.config/gh/hosts.yml",
    "~/.kube/config", "~/.docker/config.json", "~/.{netrc,npmrc,pypirc,git-credentials}"]
  except: { read: ["**/.env.{example,sample,template,dist}", "~/.ssh/*.pub"] }

std.web:
  description: Fetch from the web, or search it.
  fetch: ["*"]
  except: { fetch: [localhost, 127.0.0.1] }
