name: download-artifact
description: Stands in for actions/download-artifact, by copying a folder out of $ARTIFACTS.
inputs:
  pattern: { description: The artifact's name. It is no error if there is none. }
  path: { description: Where its files go. }
runs:
  using: composite
  steps:
    - name: Download
      shell: bash
      env:
        NAME: ${{ inputs.pattern }}
        FOLDER: ${{ inputs.path }}
      run: '[ ! -d "$ARTIFACTS/$NAME" ] || { mkdir -p "$FOLDER" && cp -r "$ARTIFACTS/$NAME/." "$FOLDER"; }'
