<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">
  <url>
    <loc>https://example.uz/ru/</loc>
    <lastmod>2026-03-04</lastmod>
    <xhtml:link rel="alternate" hreflang="ru" href="https://example.uz/ru/"/>
    <xhtml:link rel="alternate" hreflang="uz" href="https://example.uz/uz/"/>
  </url>
</urlset>
