# Checks the rendered templates, and tells reviewers what a pull request does to running stacks.
name: heatgen

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

env:
  # SET THIS: the GitHub repository whose releases hold heatgen's wheels, as OWNER/NAME.
  HEATGEN_REPOSITORY: ""
  # Another version may find more, and render other templates, which then go in the same commit.
  HEATGEN_VERSION: "0.0.0"
  # The folder with heatgen.yaml, and the rendered tree as seen from there.
  PROJECT: .
  OUT: "heat-templates"

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: heatgen-${{ github.ref }}
  cancel-in-progress: true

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

      - name: Install heatgen
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          : "${HEATGEN_REPOSITORY:?set it at the top of this workflow}"
          gh release download "v$HEATGEN_VERSION" --repo "$HEATGEN_REPOSITORY" \
            --pattern "*manylinux*_$(uname -m).whl" --dir "$RUNNER_TEMP/heatgen"
          pipx install "$RUNNER_TEMP"/heatgen/*.whl

      - name: The rendered tree is up to date
        run: heatgen -C "$PROJECT" render --all --check --out "$OUT"

      - name: The templates have no mistakes
        run: heatgen -C "$PROJECT" check --format github "$OUT"

      - name: What an update does
        run: |
          heatgen -C "$PROJECT" diff --base HEAD^1 --out "$OUT" --format markdown |
            tee "$RUNNER_TEMP/diff.md" >>"$GITHUB_STEP_SUMMARY"

      # A fork's token cannot write. Its reviewers read the job's summary.
      - name: Comment
        if: github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/diff.md"

      - name: Nothing is destroyed without the label destructive-ok
        if: ${{ !contains(github.event.pull_request.labels.*.name, 'destructive-ok') }}
        run: heatgen -C "$PROJECT" diff --base HEAD^1 --out "$OUT" --fail-on destructive
