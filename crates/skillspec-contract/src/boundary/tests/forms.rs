//! The many ways to write one command, and the forms of it that do nothing.

use super::*;

#[test]
fn a_push_is_matched_by_where_it_goes() {
    forbidding(
        "{ run: [git push * main, 'git push upstream release/*', git push --force * stable] }",
        r#"deny  git push origin HEAD:main
           deny  git push origin +topic:refs/heads/main
           deny  git push origin topic main
           deny  git push origin :main
           deny  git push origin --delete main
           deny  git push origin "$SHA:main"
           deny  git push upstream a:release/1
           deny  git push origin +HEAD:stable
           deny  git switch main && git push
           deny  git branch -M main; git push -u origin HEAD
           deny  git checkout -t origin/main && git push origin "$(git branch --show-current)"
           ask   git push origin "$BRANCH"
           ask   git push origin "HEAD:$BRANCH"
           ask   git push --mirror origin
           ask   git checkout - && git push
           allow git push origin main:topic
           allow git push origin topic/main
           allow git push origin "$SHA:topic" "fix/$NAME"
           allow git push origin release/1 stable
           allow git checkout main && git checkout -b topic && git push
           allow git checkout main && git push --tags
           allow git push -n origin HEAD:main"#,
    );
}

#[test]
fn an_allowed_push_must_go_nowhere_else() {
    expect(
        &policy(
            "{ it: { run: ['git push origin fix/*', git branch -d] } }",
            "{ default: deny, allow: [it] }",
        ),
        "allow git push origin HEAD:fix/a
         allow git push origin fix/a --dry-run
         deny  git push origin main HEAD:fix/a
         deny  git push origin fix/a:main
         deny  git branch -D a",
    );
}

#[test]
fn spellings_that_a_program_documents_as_equal_match() {
    for pattern in ["git branch -D", "git branch -fd", "git branch --delete --force"] {
        forbidding(
            &format!("{{ run: ['{pattern}'] }}"),
            "deny  git branch -D a
             deny  git branch -d a --force
             deny  git branch --delete -f a
             allow git branch -d a
             allow git branch -f a main",
        );
    }
    forbidding(
        "{ run: [terraform destroy, docker rmi, docker container rm -f, git add -A, git push -f, helm uninstall, \
         kubectl delete ns prod, cp -r, git switch --discard-changes] }",
        "deny  terraform apply -auto-approve -destroy
         deny  docker image rm a
         deny  docker rm --force a
         deny  git stage --all
         deny  git push --mirror
         deny  helm del a
         deny  kubectl delete namespace prod
         deny  cp -a a b
         deny  git switch -f a
         allow terraform plan -destroy
         allow docker image ls
         allow docker rm a
         allow kubectl delete namespace test",
    );
}

#[test]
fn help_and_dry_runs_pass_where_they_do_nothing() {
    forbidding(
        "{ run: [git push, git clean, git commit, npm publish, npm run deploy, yarn deploy, kubectl delete, docker run, \
         rm, rsync, sudo, deploy.sh, bin/ship, aws s3 rm, gh pr merge, helm, git reset --hard, npx wrangler, docker compose], write: [src/**] }",
        r#"allow git push -n origin main
           allow git push -h
           allow git clean -xdn
           allow git commit --dry-run
           allow git rm -n src/a.js
           allow npm publish --dry-run
           allow kubectl delete pod a --dry-run=client
           allow aws s3 rm s3://a --dryrun
           allow rsync -an a/ src/
           allow gh pr merge --help
           allow docker run --help
           allow rm --help
           allow helm --help
           allow npx wrangler deploy --dry-run
           deny  npx wrangler deploy
           deny  git commit -n
           deny  git commit -m --dry-run
           deny  git push -o --dry-run
           deny  git push -- origin --help
           deny  git push --dry-run --no-dry-run
           deny  F=--dry-run; a && F=-v; git push $F
           deny  git reset --hard --dry-run
           deny  npm publish --dry-run=false
           deny  npm publish --dry-run false
           deny  npm run deploy --dry-run
           deny  npm run deploy -- --help
           deny  yarn deploy --help
           deny  kubectl delete pod a --dry-run=none
           deny  docker run image --help
           deny  docker compose run web ship --dry-run
           deny  rm a --help
           deny  sudo ls --help
           deny  ./deploy.sh --help
           deny  bin/ship --help
           deny  helm install a b --dry-run
           deny  git push --dry-run > src/log"#,
    );
    forbidding(
        "{ run: [git push --dry-run, git clean -n, tool --help] }",
        "deny git push -n
         deny git clean --dry-run
         deny tool a --help",
    );
}

#[test]
fn listings_pass_unless_the_pattern_names_them() {
    forbidding(
        "{ run: [git tag, git branch, git stash, git remote, git config, git worktree, npm version] }",
        r#"allow git tag --sort=-v:refname
           allow git tag -n5 'v*'
           allow git tag --contains HEAD
           allow git branch -avv
           allow git -c color.ui=never branch --merged main
           allow git stash show -p
           allow git remote -v
           allow git config user.name
           allow git config --get-regexp 'a.*'
           allow git worktree list
           allow npm version
           deny  git tag -a -m -l v1
           deny  git tag $NAME
           deny  git tag -l | xargs git tag -d
           deny  git branch -v topic
           deny  git branch -u origin/main
           deny  git stash
           deny  git remote add a b
           deny  git config user.name me
           deny  git config --unset user.name
           deny  npm version patch"#,
    );
    forbidding(
        "{ run: [git tag -l, git stash list, git branch -a] }",
        "deny git tag --list
         deny git stash list
         deny git branch -a",
    );
    forbidding(
        "{ run: [git config user.name] }",
        "allow git config user.name\ndeny git config user.name me",
    );
    forbidding("{ run: [git] }", "deny git tag");
}

#[test]
fn a_dry_run_is_no_use_of_a_tool_but_a_listing_is() {
    let tools =
        "{ push: { run: [git push] }, branches: { run: [git branch] }, tag: { run: [git tag] } }";
    let (policy, place) = (policy(tools, "{ forbid: [tag] }"), Place::default());
    let used = |line: &str| {
        policy.tools_reached(&Reach::of(None, &[Call::Run(line.into())], &place), &place)
    };
    assert_eq!(used("git push --dry-run; git branch -a; git tag -l"), ["branches"]);
    assert_eq!(used("git push; git tag v1"), ["push", "tag"]);
}

#[test]
fn two_stars_stand_for_any_number_of_operands() {
    forbidding(
        "{ run: ['gcloud ** delete', 'az ** vault ** purge', '** nuke **', 'rm ** a'] }",
        r#"deny  gcloud delete
           deny  gcloud --project p beta compute instances delete "$NAME"
           deny  az key vault secret purge
           deny  tool all nuke
           deny  rm a
           allow az purge vault"#,
    );
    forbidding(
        "{ run: ['gcloud ** delete'] }",
        r#"ask   gcloud compute instances $VERB a
           allow gcloud compute instances describe "$NAME"
           allow gcloud compute instances list --filter delete
           allow gcloud run services delete --help"#,
    );
}

#[test]
fn an_unknown_program_may_be_a_wrapper() {
    forbidding(
        "{ run: [git push --force, terraform], read: [.env] }",
        "deny  rtk git push -f
         deny  rtk read .env
         ask   quietly --level 2 git push -f
         allow quietly git push
         allow quietly git push -f --dry-run
         allow tldr git push -f
         allow brew install terraform",
    );
}
