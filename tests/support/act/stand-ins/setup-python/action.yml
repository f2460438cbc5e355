name: setup-python
description: Stands in for actions/setup-python, with the Python at $TOOL_PYTHON if that has the right version.
inputs:
  python-version: { description: Its first two numbers. }
  update-environment: { description: It never does. }
outputs:
  python-path:
    description: The program.
    value: ${{ steps.find.outputs.path }}
runs:
  using: composite
  steps:
    - id: find
      shell: bash
      env:
        VERSION: ${{ inputs.python-version }}
      run: |
        "$TOOL_PYTHON" --version | grep -F " $VERSION."
        echo "path=$TOOL_PYTHON" >> "$GITHUB_OUTPUT"
