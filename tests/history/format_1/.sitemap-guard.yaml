primary-mirror: https://example.uz
site-root: public
check-pages: true
host: netlify
