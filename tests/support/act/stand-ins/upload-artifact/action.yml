name: upload-artifact
description: Stands in for actions/upload-artifact, by copying a folder into $ARTIFACTS.
inputs:
  name: { description: The artifact's name. }
  path: { description: A folder. }
runs:
  using: composite
  steps:
    - name: Upload
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: '[ ! -d "$FOLDER" ] || cp -r "$FOLDER" "$ARTIFACTS/$NAME"'
