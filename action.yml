name: sitemap-guard
description: Find every fault in a sitemap, and annotate the pull request.
branding:
  icon: map
  color: green

inputs:
  paths:
    description: >-
      Files, folders or URLs, one a line; globs are allowed. By default site-root or the working directory is searched.
    default: ""
  config:
    description: The config file. By default the nearest .sitemap-guard.yaml.
    default: ""
  primary-mirror:
    description: The site's public URL.
    default: ""
  trailing-slash:
    description: consistent, always or never.
    default: ""
  site-root:
    description: The folder that is served at the primary mirror.
    default: ""
  check-pages:
    description: Open each listed page in site-root.
    default: "false"
  host:
    description: What serves site-root, such as netlify. By default it is found from the repository's files.
    default: ""
  rules:
    description: Levels as ID=LEVEL, one a line.
    default: ""
  language:
    description: The language of the reports, en or ru.
    default: ""
  strict:
    description: Fail on warnings too.
    default: "false"
  online:
    description: Request robots.txt and the listed pages.
    default: "false"
  preview:
    description: The URL of a preview deployment, which gets the mirror's requests.
    default: ""
  max-pages:
    description: Request only a sample of this many pages.
    default: ""
  header:
    description: >-
      Headers as `Name: value`, one a line, for the URLs that the inputs name. Take values from secrets.
    default: ""
  concurrency:
    description: Requests at once. By default 8.
    default: ""
  timeout:
    description: Seconds to wait for a page, or in silence. By default 20.
    default: ""
  compare:
    description: A git revision, folder or URL to compare the listed URLs with.
    default: ""
  new-only:
    description: Drop the findings that the compared state had too.
    default: "false"
  baseline:
    description: The file of known findings. By default .sitemap-guard-baseline.tsv, if it exists.
    default: ""
  no-baseline:
    description: Show the known findings too.
    default: "false"
  update-baseline:
    description: Record today's findings in the baseline.
    default: "false"
  sync:
    description: Repair the sitemaps in place, and drop, replace, add and split entries. Only what remains fails the step.
    default: "false"
  report:
    description: >-
      Files to write as FORMAT:FILE, one a line, such as sarif:sitemap.sarif.
    default: ""
  max-per-rule:
    description: Findings listed per file and rule; 0 for all.
    default: ""
  jobs:
    description: Worker processes. By default as many as pay.
    default: ""
  working-directory:
    description: The folder to run in.
    default: "."
  python:
    description: A Python 3.11 or later to use in place of actions/setup-python.
    default: ""

outputs:
  errors:
    description: The number of errors.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}
  files:
    description: The number of sitemaps checked.
    value: ${{ steps.check.outputs.files }}
  urls:
    description: The number of pages that they list.
    value: ${{ steps.check.outputs.urls }}
  pages-checked:
    description: The number of those pages that were checked.
    value: ${{ steps.check.outputs.pages-checked }}

runs:
  using: composite
  steps:
    - id: python
      if: inputs.python == ''
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11 - 3.14"
        update-environment: false

    - id: check
      shell: bash
      env:
        SETUP_PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_PRIMARY_MIRROR: ${{ inputs.primary-mirror }}
        INPUT_TRAILING_SLASH: ${{ inputs.trailing-slash }}
        INPUT_SITE_ROOT: ${{ inputs.site-root }}
        INPUT_CHECK_PAGES: ${{ inputs.check-pages }}
        INPUT_HOST: ${{ inputs.host }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_LANGUAGE: ${{ inputs.language }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_ONLINE: ${{ inputs.online }}
        INPUT_PREVIEW: ${{ inputs.preview }}
        INPUT_MAX_PAGES: ${{ inputs.max-pages }}
        INPUT_HEADER: ${{ inputs.header }}
        INPUT_CONCURRENCY: ${{ inputs.concurrency }}
        INPUT_TIMEOUT: ${{ inputs.timeout }}
        INPUT_COMPARE: ${{ inputs.compare }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_NO_BASELINE: ${{ inputs.no-baseline }}
        INPUT_UPDATE_BASELINE: ${{ inputs.update-baseline }}
        INPUT_SYNC: ${{ inputs.sync }}
        INPUT_REPORT: ${{ inputs.report }}
        INPUT_MAX_PER_RULE: ${{ inputs.max-per-rule }}
        INPUT_JOBS: ${{ inputs.jobs }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_PYTHON: ${{ inputs.python }}
      run: |
        # Outside GitHub's own runners, setup-python's builds cannot find their libpython alone.
        if [ -n "$SETUP_PYTHON" ]; then
          export LD_LIBRARY_PATH="${SETUP_PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        fi
        python=$("${INPUT_PYTHON:-$SETUP_PYTHON}" -I -X utf8 "$GITHUB_ACTION_PATH/scripts/install_action.py" "$RUNNER_TEMP")
        "$python" -I -X utf8 -m sitemap_guard.command.action
