# A GitHub Actions workflow: copy it to .github/workflows. It takes palabre from the linux_amd64 archive
# at the address in the repository variable PALABRE_ARCHIVE.
name: palabre
on: pull_request
permissions:
  contents: read

defaults:
  run:
    shell: bash # which stops at a failure in a pipe too

jobs:
  palabre:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the review needs the base branch
          persist-credentials: false
      - name: Install palabre
        env:
          ARCHIVE: ${{ vars.PALABRE_ARCHIVE }}
        run: |
          mkdir -p "$RUNNER_TEMP/palabre"
          curl -fsSL "$ARCHIVE" | tar -xz -C "$RUNNER_TEMP/palabre" --strip-components=1
          echo "$RUNNER_TEMP/palabre" >>"$GITHUB_PATH"

      # These two call no agent and need no key. Each command fails when it finds no file, so each is run only if there is one.
      - name: Check the modes
        run: |
          if [ -n "$(git ls-files '.palabre/*.yaml' '.palabre/*.yml')" ]; then
            palabre validate --strict --format github
          fi
      - name: Test the modes
        run: |
          if [ -n "$(git ls-files '.palabre/*.test.yaml' '.palabre/*.test.yml')" ]; then
            palabre test --strict --junit "$RUNNER_TEMP/palabre-tests.xml"
          fi

      # Pull requests from forks get no secrets, so they skip the review.
      - name: Install the agents
        if: ${{ !github.event.pull_request.head.repo.fork }}
        run: npm install -g @anthropic-ai/claude-code @openai/codex
      - name: Review the change
        if: ${{ !github.event.pull_request.head.repo.fork }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        # Neither the mode nor the config comes from the pull request.
        # Exit code 2 is a confirmed finding; 1 is a review that did not finish.
        run: |
          palabre init
          status=0
          palabre builtin:review --config ~/.palabre/palabre.config.json --agents claude codex \
            --base "origin/$GITHUB_BASE_REF" --fail-on high --max-calls 100 --format github || status=$?
          palabre show last --format markdown >>"$GITHUB_STEP_SUMMARY" || true
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: palabre
          include-hidden-files: true
          if-no-files-found: ignore
          path: |
            ${{ runner.temp }}/palabre-tests.xml
            .palabre/*.review.md
