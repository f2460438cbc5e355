name: govbot
description: Check a change against the agent rules and publish the run, or run one review cycle.

inputs:
  command:
    description: "check, publish, run or prune"
    default: check
  base:
    description: The ref whose rules judge the change.
    default: ${{ github.event.merge_group.base_sha || format('origin/{0}', github.base_ref || github.event.repository.default_branch) }}
  publish:
    description: Whether check also publishes its receipt, which needs permission to write contents.
    default: "false"
  reports:
    description: A file, folder or glob of other tools' reports to publish.
    default: ""
  token:
    description: Given to publish, run and prune, and never to check.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - uses: actions/setup-python@6d4fd22b20465ccc0f7354476588e8df7c9ca0e0 # v7.1.0
      id: python
      with:
        python-version: "3.15"
        update-environment: false
    # Without -I, a venv.py in the checked-out change would run in place of Python's own.
    - run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/govbot"
        "$RUNNER_TEMP/govbot/bin/pip" install -q -c "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH"
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
    - if: ${{ inputs.command == 'check' }}
      run: '"$RUNNER_TEMP/govbot/bin/govbot" check --base "$BASE" --format github'
      shell: bash
      env:
        BASE: ${{ inputs.base }}
    - if: ${{ !cancelled() && (inputs.command == 'publish' || inputs.publish == 'true') }}
      run: '"$RUNNER_TEMP/govbot/bin/govbot" publish ${REPORTS:+"$REPORTS"}'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        REPORTS: ${{ inputs.reports }}
    - if: ${{ inputs.command != 'check' && inputs.command != 'publish' }}
      run: '"$RUNNER_TEMP/govbot/bin/govbot" "$COMMAND"'
      shell: bash
      env:
        COMMAND: ${{ inputs.command }}
        GITHUB_TOKEN: ${{ inputs.token }}
