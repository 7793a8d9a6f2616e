"""What the repository holds: its sitemaps, git, site generators and other programs' configs."""
