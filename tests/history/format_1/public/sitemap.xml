<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://example.uz/</loc><lastmod>вчера</lastmod></url>
  <url><loc>https://example.uz/a</loc></url>
  <url><loc>https://example.uz/чай/</loc></url>
  <url><loc>https://example.uz/app/one/</loc></url>
  <url><loc>https://example.uz/app/two/</loc></url>
  <url><loc>https://example.uz/app/two/</loc></url>
  <url><loc>https://example.uz/app/two/</loc></url>
  <url><loc>https://example.uz/blog/[slug]/</loc></url>
  <url><loc>/cups/</loc></url>
  <url></url>
  <url></url>
</urlset>
