"""Read a page's HTML, a robots.txt, and a folder of pages."""
