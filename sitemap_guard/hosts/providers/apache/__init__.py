"""Predict what Apache answers under a site's .htaccess files."""
