"""Work out which sitemaps make which site, and where each site is served."""
