name: Plumbline diff
description: Say what a pull request does to Karpenter's pools and their workloads, as annotations and in the job's summary.

inputs:
  paths:
    description: The files and folders to compare, one a line, from the root of the repository.
    default: .
  flags:
    description: Flags of plumbline diff, one a line, such as --release=aws/1.14.1.
    default: ""
  base:
    description: The commit, branch or tag to compare with. The default is what the pull request or the push starts from.
    default: ""
  version:
    description: A release in this action's repository to download, such as 0.2.0. Without one, the CLI is built from the action's sources.
    default: ""

runs:
  using: composite
  steps:
    - if: inputs.version == ''
      uses: actions/setup-go@v5
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        cache: false
    - name: Install plumbline
      shell: bash
      env:
        INPUT_VERSION: ${{ inputs.version }}
        GH_REPO: ${{ github.action_repository || github.repository }}
        GH_TOKEN: ${{ github.token }}
      run: '"$GITHUB_ACTION_PATH/hack/action/install"'
    - name: Run plumbline diff
      shell: bash
      # Inputs travel in the environment, so that the shell never reads them as code.
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_BASE: ${{ inputs.base }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
      run: '"$GITHUB_ACTION_PATH/hack/action/diff"'
