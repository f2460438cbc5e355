name: checkout
description: Stands in for actions/checkout. Like it, this leaves no origin/HEAD and no git identity.
inputs:
  ref: { description: A branch or commit. The event's commit if empty. }
  fetch-depth: { description: 0 for all history of all branches., default: "1" }
  persist-credentials: { description: Whether later steps' git has the token., default: "true" }
runs:
  using: composite
  steps:
    - name: Check out
      shell: bash
      env:
        REF: ${{ inputs.ref || github.sha }}
        DEPTH: ${{ inputs.fetch-depth }}
        PERSIST: ${{ inputs.persist-credentials }}
        TOKEN: ${{ github.token }}
      run: |
        git init -q -b master
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
        git config http.extraHeader "Authorization: Basic $(printf "x-access-token:%s" "$TOKEN" | base64 -w0)"
        if ((DEPTH)); then
          git fetch -q --depth "$DEPTH" origin "$REF"
        else
          git fetch -q origin "$REF" "+refs/heads/*:refs/remotes/origin/*"
        fi
        if [[ $REF =~ ^[0-9a-f]{40}$ ]]; then
          git checkout -q --detach "$REF"
        else
          git checkout -q -B "$REF" "origin/$REF"
        fi
        [ "$PERSIST" = true ] || git config --unset http.extraHeader
