# Checks each change against the agent rules, and publishes the run as evidence.
# Set the repository variable GOVBOT_PACKAGE to what pip should install, such as a git URL with a tag.
name: govbot check

on:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - run: pipx install "${PACKAGE:?Set the repository variable GOVBOT_PACKAGE}"
        env:
          PACKAGE: ${{ vars.GOVBOT_PACKAGE }}
      - run: govbot check --base "$BASE" --format github
        env:
          BASE: origin/${{ github.base_ref }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: govbot-receipts
          path: .govbot/receipts
          include-hidden-files: true
          if-no-files-found: ignore
          overwrite: true

  # A job of its own, so that the token that can write never meets the change's code.
  publish:
    needs: check
    if: ${{ !cancelled() && github.event.pull_request.head.repo.id == github.event.repository.id && github.actor != 'dependabot[bot]' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.base_ref }}
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: govbot-receipts
          merge-multiple: true
          path: .govbot/receipts
      - run: pipx install "$PACKAGE"
        env:
          PACKAGE: ${{ vars.GOVBOT_PACKAGE }}
      - run: govbot publish
        env:
          GITHUB_TOKEN: ${{ github.token }}
