"""Random .htaccess files, made of the idioms that sites use. <A> and <B> stand for names."""

from generated import PLAIN_NAMES, filled

NO_FILE = "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteCond %{REQUEST_FILENAME} !-d\n"
ORIGINS = [
    "RewriteCond %{HTTPS} !=on\nRewriteRule ^(.*)$ https://%{HTTP_HOST}/$1 [R=301,L]",
    "RewriteCond %{SERVER_PORT} 80 [OR]\nRewriteCond %{HTTP_HOST} ^www\\. [NC]\n"
    "RewriteRule ^ https://example.uz%{REQUEST_URI} [L,NE,R=permanent]",
    "RewriteCond %{HTTP_HOST} ^www\\.(.+)$\nRewriteRule .* %{REQUEST_SCHEME}://%1/$0 [R=308,L]",
    "RewriteCond %{HTTP:X-Forwarded-Proto} !https\nRewriteRule (.*) https://example.uz/$1 [R]",
    "RewriteRule ^ - [E=proto:http]\nRewriteCond %{HTTPS} on\nRewriteRule ^ - [E=proto:https]\n"
    "RewriteRule ^<A>/<B>$ %{ENV:proto}://example.kz/ [R=301,L]",
]
REWRITES = [
    "RewriteRule ^<A>$ /<B>/ [R=301,L]",
    "RewriteRule ^<A>/?$ /<B>/ [R]",
    "RewriteRule ^/<A>$ /never [R=301,L]",
    "RewriteRule ^<A>/(.*)$ /<B>/$1 [NC,R=307,L]",
    "RewriteRule ^<A>/(.*)$ <B>/$1 [L]",
    "RewriteRule ^<A>/(.*)$ <B>/$1",
    "RewriteRule ^<A>/(.*)$ /<B>/$1 [DPI]",
    "RewriteRule ^<A>/(.*)$ /<B>/$1 [END]",
    "RewriteRule ^<A>\\.html$ /<B> [PT]",
    "RewriteRule ^<A>/<B> https://example.kz/new",
    "RewriteRule ^<A>/<B> https://example.uz/index.html [L]",
    'RewriteRule ^<A>\\.html$ "https\\:\\/\\/example\\.kz\\/<B>" [R=301,L]',
    "RewriteRule ^<A>/ /new?from=<B> [R=301,L,QSA]",
    "RewriteRule ^<A>/(.+) /new?from=$1 [R=301,L]",
    "RewriteRule <A>/$ /new? [R=301,L]",
    "RewriteRule <A>$ /new#part [R=301,L,QSD,NE]",
    "RewriteRule <A>\\.html /new#part%20a [R=seeother,L]",
    "RewriteRule ^<A>/<B> - [G]",
    "RewriteRule /<A>\\.html$ - [F]",
    "RewriteRule ^<A>/index - [R=404,L]",
    "RewriteRule ^<A> - [L]",
    "RewriteRule ^<A> - [S=1]",
    "RewriteRule ^<A>/ - [C]\nRewriteRule \\.html$ /chained [R=301,L]",
    "RewriteRule ^чай(.*) \\\n  /tea$1 [R=301,L]",
    "RewriteRule ^[а-я]+/$ /letters [NC,R=301,L]",
    "RewriteRule ^menu /new [NC,R=301,L]",
    "RewriteRule ^(.*)index\\.html$ /$1 [R=301,L]",
    "RewriteRule ^<A>/?$ index.html?page=<A> [L,QSA]",
    "RewriteRule ^$ /<A>/ [L]",
    "RewriteCond %{REQUEST_URI} ^/<A>\nRewriteRule !\\.html$ /404.html [L,NS]",
    "RewriteCond %{QUERY_STRING} (^|&)id=(\\d+)\nRewriteRule ^<A> /item/%2? [R=301,L]",
    "RewriteCond %{QUERY_STRING} ^page=\nRewriteRule ^index /paged [R=301,L]",
    "RewriteCond %{HTTP_USER_AGENT} googlebot [NC]\nRewriteRule ^<A>/<B> - [F]",
    "RewriteCond %{REMOTE_ADDR} ^10\\.\nRewriteCond %{REQUEST_URI} ^/<A>/<B>\nRewriteRule ^ - [F]",
    "RewriteCond %{THE_REQUEST} ^[A-Z]{3,}\\s/+(.+)\\.html[\\s?]\nRewriteRule ^ /%1 [R=301,L]",
    "RewriteCond %{THE_REQUEST} \\ /(.*)index\\.html\\ HTTP\nRewriteRule ^ /%1 [R=301,L,NE]",
    "RewriteCond %{REQUEST_FILENAME}.html -f\nRewriteRule ^(.*)$ $1.html [L]",
    "RewriteCond %{DOCUMENT_ROOT}/$1.html -s\nRewriteRule ^(.+?)/?$ /$1.html [END]",
    "RewriteCond %{REQUEST_FILENAME} !-d\nRewriteRule ^(.+)/$ /$1 [R=301,L]",
    "RewriteCond %{REQUEST_FILENAME} !-f\nRewriteRule ^(<A>.*[^/])$ /$1/ [R=301,L]",
    "RewriteCond %{ENV:REDIRECT_STATUS} ^$\nRewriteRule ^(<A>.*)\\.html$ /$1 [R=301,L]",
    "RewriteCond %{REQUEST_FILENAME} -f [OR]\nRewriteCond %{REQUEST_FILENAME} -d\n"
    "RewriteRule ^ - [L]",
    NO_FILE + "RewriteRule . /index.html [L]",
    NO_FILE + "RewriteRule ^<A>/(.*)$ app.php/$1 [L]",
    "RewriteRule ^<A>/<B>/ index.html [L]",
]
OTHERS = [
    "Redirect /<A> /new",
    "Redirect 301 /<A>/ https://example.kz/<B>/",
    'Redirect permanent "/<A>/<B>.html" /new?a=1',
    "RedirectPermanent /чай /чайхана",
    "Redirect gone /<A>/<B>",
    "Redirect 301 /<A>/index.html /<A>/",
    "RedirectMatch 301 ^/<A>/(.*)\\.html$ /<B>/$1#top",
    "RedirectMatch 404 /<A>/$",
    "RedirectMatch (?i)/menu/(.*) https://example.kz/$1?q=$1",
    "Header set X-Robots-Tag noarchive",
    'Header always append X-Robots-Tag "nofollow"',
    "Header unset X-Robots-Tag",
    '<FilesMatch "^(<A>|index)\\.">\nHeader set X-Robots-Tag "noindex"\n</FilesMatch>',
    "<Files *.pdf>\nHeader add X-Robots-Tag none\n</Files>",
    "<Files <A>.html>\nRequire all denied\n</Files>",
    "<Files ~ ^<A>>\nOrder allow,deny\nDeny from all\n</Files>",
    "<Files <A>*>\nOrder deny,allow\nDeny from all\nAllow from all\n</Files>",
    "<IfModule !mod_rewrite.c>\nRedirect / /never\n</IfModule>",
    "<LimitExcept GET POST>\nRequire all denied\n</LimitExcept>",
    "Options -Indexes",
    "Options +MultiViews",
    "Options -MultiViews +FollowSymLinks",
    "DirectoryIndex <A>.html index.html",
    "DirectoryIndex index.html /404.html",
    "DirectorySlash Off",
    "FallbackResource /index.html",
    "ErrorDocument 404 /404.html",
    "ErrorDocument 404 https://example.uz/404.html",
    'ErrorDocument 403 "Not for you"',
    "ExpiresActive On",
]
INNER = ["Require all denied", "Require all granted", "Order allow,deny", "RewriteEngine Off"]


def htaccess_files(random):
    """Make the top file and two inner ones, by their paths in the site."""
    top = ["RewriteEngine On", *filled(random, ORIGINS, 2), *filled(random, REWRITES, 7)]
    if random.random() < 0.5:
        top = ["<IfModule mod_rewrite.c>", "RewriteBase /", *top, "</IfModule>"]
    files = {".htaccess": filled(random, OTHERS, 2) + top + filled(random, OTHERS, 3)}
    for name in random.sample(PLAIN_NAMES, 2):
        based = [f"RewriteBase /{name}/\nRewriteRule ^<A>\\.html$ <B>/ [R=301,L]"] * 4
        files[f"{name}/.htaccess"] = filled(random, REWRITES + OTHERS + INNER + based, 3)
    ending = random.choice(["\n", "\r\n"])
    return {name: "\n".join(lines).replace("\n", ending) for name, lines in files.items()}
