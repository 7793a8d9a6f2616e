<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://example.uz/tea/</loc></url>
  <url><loc>https://example.uz/shop/tea/</loc></url>
</urlset>
