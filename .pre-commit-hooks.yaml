# Fixed options stand in `entry`, because a user's `args` would replace ours.
# The first three hooks take every changed file, links too, and work out which sites those belong to.
# They always run, because pre-commit passes no deleted file.
- id: sitemap-guard
  name: sitemap-guard
  description: Check each site whose sitemaps, pages, robots.txt, config or host's rules changed.
  language: python
  entry: sitemap-guard --hook
  types: []
  always_run: true
  require_serial: true
  stages: &on_commit [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: sitemap-guard-fix
  name: sitemap-guard --fix
  description: Check each site that changed, and repair what has one right value.
  language: python
  entry: sitemap-guard --hook --fix
  types: []
  always_run: true
  require_serial: true
  stages: *on_commit
  minimum_pre_commit_version: 3.2.0

- id: sitemap-guard-sync
  name: sitemap-guard --sync
  description: Check each site that changed, and drop, replace and add entries to match its pages.
  language: python
  entry: sitemap-guard --hook --sync
  types: []
  always_run: true
  require_serial: true
  stages: *on_commit
  minimum_pre_commit_version: 3.2.0

- id: sitemap-guard-site
  name: sitemap-guard (whole site)
  description: Check the whole site, with build output that git ignores.
  language: python
  entry: sitemap-guard
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
  minimum_pre_commit_version: 3.2.0
