#!/usr/bin/env bash
# Fails unless RECEIPT passes and COMMIT holds the files that its run ended on.
set -uo pipefail

# For a pull request, the checkout is a merge with the base branch, and may lack the branch's own commit.
git cat-file -e "$COMMIT^{commit}" 2>/dev/null || git fetch --quiet --depth=1 origin "$COMMIT"

options=(--markdown --commit "$COMMIT")
[ -z "$SPEC" ] || options+=(--spec "$SPEC")
[ "$STRICT" != true ] || options+=(--strict)
skillspec trace verify "${options[@]}" -- "$RECEIPT" | tee -a "${GITHUB_STEP_SUMMARY:-/dev/null}"
