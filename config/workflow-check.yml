# Checks each change against the agent rules, and publishes the run as evidence.
name: govbot check

on:
  pull_request:
  merge_group:
    types: [checks_requested]

permissions: {}

env:
  # What pipx installs. It is written here since a fork's pull request gets no repository variables.
  GOVBOT_PACKAGE: PACKAGE_TO_INSTALL

jobs:
  check:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          ref: ${{ github.event.pull_request.head.sha || github.sha }}
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        id: govbot-python
        with:
          python-version: "3.15"
          update-environment: false
      - run: pipx install --python "$PYTHON" "${GOVBOT_PACKAGE:?Set it at the top of this workflow}"
        env:
          PYTHON: ${{ steps.govbot-python.outputs.python-path }}

      # Your project's set-up goes here. A rule such as `run: npm test` needs its tools:
      # - run: npm ci

      - run: govbot check --base "$BASE" --format github
        env:
          BASE: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref) }}
      - if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: govbot-receipts
          path: .govbot/receipts
          include-hidden-files: true
          if-no-files-found: ignore
          overwrite: true

  # A job of its own, so that the token that can write never meets the change's code.
  publish:
    needs: check
    if: >-
      !cancelled()
      && github.event.pull_request.head.repo.id == github.event.repository.id
      && github.event.pull_request.user.login != 'dependabot[bot]'
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push refs/govbot/receipts
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.base_ref }}
          persist-credentials: false
      - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
        id: govbot-python
        with:
          python-version: "3.15"
          update-environment: false
      - run: pipx install --python "$PYTHON" "${GOVBOT_PACKAGE:?Set it at the top of this workflow}"
        env:
          PYTHON: ${{ steps.govbot-python.outputs.python-path }}
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: govbot-receipts
          merge-multiple: true
          path: .govbot/receipts
      - run: govbot publish
        env:
          GITHUB_TOKEN: ${{ github.token }}
