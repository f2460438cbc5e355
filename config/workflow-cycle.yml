# Opens and tends the rule reviews. The database is rebuilt from the published receipts each time.
# Set the repository variable GOVBOT_PACKAGE to what pip should install, such as a git URL with a tag,
# and let Actions create pull requests (Settings, Actions, General).
name: govbot cycle

on:
  schedule:
    - cron: "17 6 * * *"
    - cron: "47 6 1-3 1,4,7,10 *" # the prune; it happens once a quarter, so two of these are spares
  issue_comment:
    types: [created]
  workflow_dispatch:

permissions: {}

jobs:
  cycle:
    if: ${{ github.event_name != 'issue_comment' || (github.event.issue.pull_request && contains(github.event.issue.body, 'govbot:')) }}
    runs-on: ubuntu-latest
    concurrency: govbot-cycle
    permissions:
      actions: read
      contents: write
      issues: write
      pull-requests: write
    env:
      GITHUB_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install "${PACKAGE:?Set the repository variable GOVBOT_PACKAGE}"
        env:
          PACKAGE: ${{ vars.GOVBOT_PACKAGE }}
      - run: govbot run
      - if: ${{ startsWith(github.event.schedule, '47 ') }}
        run: govbot prune
