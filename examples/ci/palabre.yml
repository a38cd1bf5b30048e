# A GitHub Actions workflow: copy it to .github/workflows. It takes palabre from the archive
# at the address in the repository variable PALABRE_ARCHIVE.
name: palabre
on: pull_request
permissions:
  contents: read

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
        run: curl -fsSL "$ARCHIVE" | sudo tar -xz -C /usr/local/bin palabre

      # These two call no agent and need no key.
      - name: Check the modes
        run: palabre validate --strict --format github
      - name: Test the modes
        run: palabre test --strict --junit palabre-tests.xml

      # Pull requests from forks get no secrets, so they skip the review.
      - name: Install the agents
        if: ${{ !github.event.pull_request.head.repo.fork }}
        run: npm install -g @anthropic-ai/claude-code @openai/codex
      - name: Review the change
        if: ${{ !github.event.pull_request.head.repo.fork }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          CODEX_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        # Exit code 2 is a confirmed finding; 1 is a review that did not finish.
        run: palabre review --base "origin/$GITHUB_BASE_REF" --agents claude codex --fail-on high --max-calls 30

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: palabre
          include-hidden-files: true
          path: |
            palabre-tests.xml
            .palabre/*.review.md
