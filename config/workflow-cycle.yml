# Opens and tends the rule reviews, and prunes each quarter. Nothing is kept between runs.
# Under Settings, Actions, General, let GitHub Actions create pull requests.
name: govbot cycle

on:
  schedule:
    - cron: "17 6 * * *"
  workflow_dispatch:
  push:
    branches-ignore: ["govbot/**"]
    paths:
      - PATHS_TO_WATCH
  issue_comment:
    types: [created]
  pull_request_review:
    types: [submitted]
  pull_request_review_comment:
    types: [created]

permissions: {}

env:
  # What pipx installs. Keep it the same as in govbot-check.yml.
  GOVBOT_PACKAGE: PACKAGE_TO_INSTALL

jobs:
  cycle:
    # A push counts on the default branch. A comment or review counts from a person, on govbot's pull requests.
    if: >-
      github.event_name == 'schedule'
      || github.event_name == 'workflow_dispatch'
      || (github.event_name == 'push' && github.ref_name == github.event.repository.default_branch)
      || (github.event.sender.type != 'Bot'
      && github.event.issue.pull_request
      && github.event.issue.user.type == 'Bot'
      && contains(github.event.issue.body, '<!-- govbot:'))
      || (github.event.sender.type != 'Bot'
      && github.event.pull_request.head.repo.id == github.event.repository.id
      && startsWith(github.event.pull_request.head.ref, 'govbot/'))
    runs-on: ubuntu-latest
    concurrency: govbot-cycle
    permissions:
      actions: read # for artifacts, if govbot.toml names them as a source
      contents: write # to push the reviews' branches
      issues: write # for the standing issue
      pull-requests: write # for the reviews
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          # After a review, GitHub would otherwise check out the pull request.
          ref: ${{ github.event.repository.default_branch }}
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        id: govbot-python
        with:
          python-version: "3.15"
          update-environment: false
      - run: pipx install --python "$PYTHON" "${GOVBOT_PACKAGE:?Set it at the top of this workflow}"
        env:
          PYTHON: ${{ steps.govbot-python.outputs.python-path }}
      - run: govbot run --prune
        env:
          GITHUB_TOKEN: ${{ github.token }}
          # Where the repository has these two, govbot acts as that GitHub App. They are in no environment,
          # since one kept to the default branch would refuse the runs that reviews start.
          GOVBOT_APP_ID: ${{ vars.GOVBOT_APP_ID || secrets.GOVBOT_APP_ID }} # zizmor: ignore[secrets-outside-env]
          GOVBOT_APP_KEY: ${{ secrets.GOVBOT_APP_KEY }} # zizmor: ignore[secrets-outside-env]
