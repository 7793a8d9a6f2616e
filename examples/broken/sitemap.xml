<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://example.uz/tea/?page=2&sort=price</loc></url>
  <url><loc>https://example.uz/чай/</loc><priority>0,8</priority></url>
</urlset>
