# Tells reviewers what a pull request does to stacks of the built-in profiles and of `base: kubernetes`.
name: golden

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write

defaults:
  run:
    shell: bash

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      # This is the pull request merged into its base, so HEAD^1 is the base.
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: cargo install --locked --debug --path crates/heatgen
      - run: heatgen render --all --check --out golden
      - run: heatgen -C golden-kubernetes render --all --check
      - run: heatgen check --format github golden golden-kubernetes/heat-templates
      # The shorter report comes first, since a long comment is cut.
      - run: |
          {
            printf '## golden-kubernetes/\n\n'
            heatgen -C golden-kubernetes diff --base HEAD^1 --format markdown
            printf '\n## golden/\n\n'
            heatgen diff --base HEAD^1 --out golden --format markdown
          } | tee "$RUNNER_TEMP/diff.md" >>"$GITHUB_STEP_SUMMARY"
      # A fork's token cannot write. Its reviewers read the job's summary.
      - if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          head --bytes 65000 "$RUNNER_TEMP/diff.md" |
            gh pr comment "$NUMBER" --edit-last --create-if-none --body-file -
      - if: ${{ !contains(github.event.pull_request.labels.*.name, 'destructive-ok') }}
        run: |
          heatgen diff --base HEAD^1 --out golden --fail-on destructive
          # Against a base without this tree, diff would suspect that golden/ has moved there.
          if git cat-file -e HEAD^1:golden-kubernetes; then
            heatgen -C golden-kubernetes diff --base HEAD^1 --fail-on destructive
          fi
