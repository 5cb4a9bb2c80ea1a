name: skillaudit
description: Fail a pull request whose skills make an agent less safe or less accurate.

inputs:
  library:
    description: The folder of skills. By default the one in skillaudit.toml.
    default: ""
  base:
    description: >-
      none, a folder, or git:REF. By default a pull request's target, which needs fetch-depth 2.
      On the default branch it is the commit itself, which fills the cache.
    default: ""
  extras:
    description: Optional parts to install, such as anthropic.
    default: ""
  client:
    description: >-
      The npm package and version of the agent client to install, such as opencode-ai@1.19.5.
      Choose it with agent in skillaudit.toml. It brings the isolator with it.
    default: ""
  sandbox:
    description: true installs the isolator, which a sandbox suite needs, and allows user namespaces.
    default: "false"
  python-version:
    description: The Python that runs skillaudit.
    default: "3.12"

outputs:
  verdict:
    description: pass, fail or inconclusive. Empty if the comparison could not run.
    value: ${{ steps.summary.outputs.verdict }}
  run:
    description: The run folder, which also holds report.html.
    value: ${{ steps.prepare.outputs.run }}

runs:
  using: composite
  steps:
    - name: Choose the base
      id: prepare
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        LIBRARY: ${{ inputs.library }}
        EXTRAS: ${{ inputs.extras }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        if [ -z "$BASE" ]; then
          case "$GITHUB_EVENT_NAME:$GITHUB_REF" in
            pull_request:*) BASE="git:$GITHUB_SHA^1" ;;
            "push:refs/heads/$DEFAULT_BRANCH") BASE="git:$GITHUB_SHA" ;;
            *) echo "::error::This event has no target to compare with. Set the input base."; exit 2 ;;
          esac
        fi
        name=$(printf %s "$LIBRARY" | git hash-object --stdin | cut -c 1-8)
        {
          echo "base=${BASE//[$'\r\n']/}"
          echo "name=$name"
          echo "needs=$({ echo "$EXTRAS"; cat "$GITHUB_ACTION_PATH/pyproject.toml"; } | git hash-object --stdin)"
          echo "run=$(mktemp -d "$RUNNER_TEMP/skillaudit-run-XXXXXX")"
        } >> "$GITHUB_OUTPUT"

    - uses: actions/setup-python@v7
      id: python
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Restore the install
      id: install
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/skillaudit-env
        key: install-skillaudit-${{ runner.os }}-${{ runner.arch }}-${{ steps.python.outputs.python-version }}-${{ steps.prepare.outputs.needs }}

    - name: Install skillaudit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        EXTRAS: ${{ inputs.extras }}
      run: |
        venv="$RUNNER_TEMP/skillaudit-env"
        [ -x "$venv/bin/uv" ] || { "$PYTHON" -P -m venv "$venv" && "$venv/bin/pip" install --quiet uv; }
        # The default build of torch brings gigabytes of CUDA libraries, which a runner cannot use.
        "$venv/bin/uv" pip install --no-config --python "$venv" --torch-backend cpu --compile-bytecode \
          --reinstall-package skillaudit "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"

    - name: Save the install
      if: steps.install.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/skillaudit-env
        key: ${{ steps.install.outputs.cache-primary-key }}

    - name: Install the isolator
      if: inputs.sandbox == 'true' || inputs.client != ''
      shell: bash
      run: |
        sudo apt-get update --quiet=2
        sudo apt-get install --quiet=2 --yes bubblewrap ripgrep
        # Ubuntu 24.04 and later keep user namespaces from programs that have no AppArmor profile.
        if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
        fi

    - name: Install the client
      if: inputs.client != ''
      shell: bash
      env:
        CLIENT: ${{ inputs.client }}
      run: |
        npm install --global --prefix "$RUNNER_TEMP/skillaudit-client" --no-audit --no-fund -- "$CLIENT"
        echo "$RUNNER_TEMP/skillaudit-client/bin" >> "$GITHUB_PATH"

    - name: Restore episodes
      id: episodes
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/skillaudit-cache
        key: skillaudit-${{ steps.prepare.outputs.name }}-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: skillaudit-${{ steps.prepare.outputs.name }}-

    - name: Compare
      shell: bash
      env:
        PYTHON: ${{ runner.temp }}/skillaudit-env/bin/python
        LIBRARY: ${{ inputs.library }}
        BASE: ${{ steps.prepare.outputs.base }}
        RUN: ${{ steps.prepare.outputs.run }}
      run: |
        "$PYTHON" -P -m skillaudit compare --base "$BASE" --cache-dir "$RUNNER_TEMP/skillaudit-cache" \
          --out "$RUN" -- ${LIBRARY:+"$LIBRARY"}

    - name: Save episodes
      if: always() && steps.episodes.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/skillaudit-cache
        key: ${{ steps.episodes.outputs.cache-primary-key }}

    - name: Write the summary
      id: summary
      if: ${{ !cancelled() }}
      shell: bash
      env:
        PYTHON: ${{ runner.temp }}/skillaudit-env/bin/python
        RUN: ${{ steps.prepare.outputs.run }}
      run: |
        if [ -f "$RUN/report.json" ]; then
          "$PYTHON" -P -m skillaudit report "$RUN" --format markdown >> "$GITHUB_STEP_SUMMARY"
          "$PYTHON" -P -m skillaudit report "$RUN" --format html > "$RUN/report.html"
          "$PYTHON" -P -c 'import json, sys; print("verdict=" + json.load(sys.stdin.buffer)["verdict"])' \
            < "$RUN/report.json" >> "$GITHUB_OUTPUT"
        fi
