# Fixed options stand in `entry`, because a user's `args` would replace ours.
- id: sitemap-guard
  name: sitemap-guard
  description: Check the sitemaps that changed, or whose robots.txt, config or host's rules did.
  language: python
  entry: sitemap-guard --skip-foreign
  files: &sitemaps |
    (?xi)(^|/)(
      ([^/]*sitemap[^/]*|(sitemaps?|__sitemap__)/[^/]+)\.(xml|txt)(\.gz)?
      |(?-i:robots\.txt|CNAME|_headers|_redirects|\.htaccess|firebase\.json|netlify\.toml
        |vercel\.(json|toml|ts)|wrangler\.(json|jsonc|toml))
      |\.sitemap-guard\.ya?ml
    )$
  exclude: &vendored '(^|/)(node_modules|vendor)/'
  require_serial: true
  stages: &on_commit [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: sitemap-guard-fix
  name: sitemap-guard --fix
  description: Check the sitemaps that changed, and repair what has one right value.
  language: python
  entry: sitemap-guard --skip-foreign --fix
  files: *sitemaps
  exclude: *vendored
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
