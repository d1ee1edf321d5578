name: firstfail
description: Runs a script with firstfail installed, and keeps what it learns in the Actions cache

inputs:
  run:
    description: The script, such as `firstfail run -x -- pytest`
    required: true
  working-directory:
    description: Where the script runs
    default: .
  cache-key:
    description: Names the store, which jobs with the same key share; by default the job's id
    default: ${{ github.job }}
  save:
    description: Whether later builds get what the script taught the store
    default: "true"

runs:
  using: composite
  steps:
    - name: Name this version of firstfail
      id: version
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        digest=$(find . \( -name .git -o -path ./target \) -prune -o -type f -print0 |
          sort -z | xargs -0 cat | git hash-object --stdin)
        echo "key=firstfail-program-${ImageOS:-$RUNNER_OS}-$RUNNER_ARCH-$digest" >>"$GITHUB_OUTPUT"

    - name: Restore firstfail
      id: program
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/firstfail-program
        key: ${{ steps.version.outputs.key }}

    - name: Build firstfail
      if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path . --root "$RUNNER_TEMP/firstfail-program"

    - name: Save firstfail
      if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/firstfail-program
        key: ${{ steps.version.outputs.key }}

    - name: Restore the store
      id: store
      uses: actions/cache/restore@v5
      with:
        path: ${{ runner.temp }}/firstfail-store
        key: firstfail-store/${{ runner.os }}/${{ inputs.cache-key }}/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: firstfail-store/${{ runner.os }}/${{ inputs.cache-key }}/

    - name: Put firstfail on the path
      shell: bash
      run: |
        echo "$RUNNER_TEMP/firstfail-program/bin" >>"$GITHUB_PATH"
        echo "FIRSTFAIL_STORE=$RUNNER_TEMP/firstfail-store" >>"$GITHUB_ENV"

    - name: Run the script
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FIRSTFAIL_SCRIPT: ${{ inputs.run }}
      run: eval "$FIRSTFAIL_SCRIPT"

    # A red build has the most to teach.
    - name: Save the store
      if: ${{ !cancelled() && inputs.save == 'true' }}
      uses: actions/cache/save@v5
      with:
        path: ${{ runner.temp }}/firstfail-store
        key: ${{ steps.store.outputs.cache-primary-key }}
