<?xml version="1.0" encoding="UTF-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <sitemap><loc>https://example.uz/ru/sitemap.xml</loc></sitemap>
  <sitemap><loc>https://example.uz/uz/sitemap.xml</loc></sitemap>
</sitemapindex>
