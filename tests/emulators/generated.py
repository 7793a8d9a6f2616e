"""Random sites, rule sets and request paths. Each function takes a seeded `Random`."""

import json
from urllib.parse import quote

NAMES = ["tea", "shop", "blog", "docs", "ru", "old", "v1.2", "Menu", "чай", "a-b"]
PLAIN_NAMES = NAMES[:6]  # what rules are made of
ENDINGS = ["", "/", ".html", "/index.html", "/index"]
TAGS = ["noindex", "nofollow", "none", "noarchive"]


def stem(random, names=NAMES):
    return "/" + "/".join(random.choices(names, k=random.choice([1, 1, 2, 2, 3])))


def pages(random):
    """Names of files: pages, folders with an index, both at once, and other files."""
    shapes = [[".html"], ["/index.html"], ["/index.html"], [".html", "/index.html"], [".pdf"]]
    stems = sorted({stem(random) for _ in range(30)})
    names = [each[1:] + ending for each in stems for ending in random.choice(shapes)]
    return ["index.html", "404.html", *names]


def paths(random, files):
    """Every spelling of each page, of pages that are not there, and some with a query."""
    stems = {"/" + name.removesuffix(".html").removesuffix("/index") for name in files[2:]}
    stems |= {stem(random, PLAIN_NAMES) for _ in range(30)} | {f"/{name}" for name in NAMES}
    stems |= {each.upper() for each in random.sample(sorted(stems), 3)}
    found = [quote(each + ending) for each in sorted(stems) for ending in ENDINGS]
    with_query = [path + "?id=7" for path in random.sample(found, 30)]
    return ["/", "/index", "/index.html", *found, *with_query]


def filled(random, shapes, count):
    """`count` of the shapes, in random order, with names for <A> and <B>."""
    chosen = random.sample(shapes, count)
    names = [random.choices(PLAIN_NAMES, k=2) for _ in chosen]
    return [
        shape.replace("<A>", a).replace("<B>", b)
        for shape, (a, b) in zip(chosen, names, strict=True)
    ]


def redirects_file(random, with_rewrites):
    shapes = [
        "/<A> /new/",
        "/<A>/ /new 301",
        "/<A>.html /new 302 # moved",
        "/<A>/<B>\thttps://example.kz/<A> 301",
        "/<A>/<B>/* /new/:splat 301",
        "/<A>/<B>* /new/:splat 302",
        "/<A>/:name /new/:name/ 302",
        "/:one/<A>/:two /new/:two/:one 301",
        "/<A>/<B>/ /new 301!",
        "/<A>/*/<B> /new 301",
        "/<A> id=:id /new/:id 301",
        "https://example.uz/<A>/<B> /new 301",
        "https://www.example.uz/* /new 301",
        "/<A>",
        "# /<A> /new",
    ]
    if with_rewrites:
        shapes += ["/<A>/<B> / 200", "/<A>/<B>/* /<B>/:splat 200", "/<A>/* /index.html 200"]
        shapes += [
            "/<A>/ /404.html 404",
            "/<A>/<B> /new 302 Country=de",
            "/%D1%87%D0%B0%D0%B9 /new",
        ]
    return random.choice(["\n", "\r\n"]).join(filled(random, shapes, len(shapes) - 2))


def headers_file(random):
    shapes = ["/<A>/*", "/<A>", "/<A>/", "/*.html", "/:one/<A>", "/<A>/<B>/*", "/*/<A>/*"]
    shapes += ["https://example.uz/<A>/*", "https://:name.pages.dev/*", "https://:name.uz/<A>*"]
    lines = [f"X-Robots-Tag: {tag}" for tag in TAGS] + ["! X-Robots-Tag", "X-Frame-Options: DENY"]
    return "".join(f"{each}\n  {random.choice(lines)}\n" for each in filled(random, shapes, 9))


def json_rules(random, shapes, count):
    """A shape is a source, or a regex after `~`, and then a destination."""
    rules = []
    for shape in filled(random, shapes, count):
        source, destination = shape.split()
        key = "regex" if source.startswith("~") else "source"
        rules.append({key: source.removeprefix("~"), "destination": destination})
    return rules


def json_headers(random, sources):
    return [
        {"source": source, "headers": [{"key": "X-Robots-Tag", "value": random.choice(TAGS)}]}
        for source in filled(random, sources, len(sources) - 1)
    ]


def vercel_rules(random):
    """With no `has` or `missing`, which `vercel dev` ignores."""
    redirects = [
        "/<A> /new",
        "/<A>/<B>/ https://example.kz/new",
        "/<A>/<B>/:rest* /new/:rest*",
        "/<A>/<B>/:rest+ /new/:rest+",
        "/<A>/:name /new/:name",
        "/<A>/<B>/:name? /new",
        "/:one(ru|uz)/<A>/(.*) /new/$2",
        "/<A>/:name.html /new/:name",
        "/<A>/<B>{/}? /new",
        r"/<A>/:version(v\d+\.\d+) /new/:version",
        "/<A>/<B>/:rest((?!tea|blog/).*) /new/:rest",
    ]
    rewrites = ["/<A>/(.*) /", "/<A>/:rest* /<B>/:rest*", "/<A> /gone", "/((?!tea/|.*\\..*).*) /"]
    headers = ["/<A>/(.*)", "/<A>/:rest*", "/(.*).html", "/:one/<A>", "/((?!tea|ru|docs).*)/"]
    rules = json_rules(random, redirects, 9)
    rules[0]["permanent"] = False
    rules[1]["statusCode"] = 301
    return {
        "redirects": rules,
        "rewrites": json_rules(random, rewrites, 3),
        "headers": json_headers(random, headers),
    }


def firebase_rules(random):
    redirects = [
        "/<A> /new",
        "<A>/<B> https://example.kz/new",
        "/<A>/* /new",
        "/<A>/<B>/** /new",
        "/<A>/<B>{,/**} /new",
        "/<A>/:name /new/:name",
        "/<A>/**/*.@(pdf|html) /new",
        "/{<A>,<B>}/?ea /new",
        r"~^/<A>/(\w+)/<B>$ /new/:1",
        r"~^/<A>/<B>/(?<name>[a-z]+)\.html$ /new/:name",
    ]
    rewrites = ["/<A>/** /index.html", "/<A> /gone.html", "** /index.html", "/<A>/*/* /index.html"]
    rules = json_rules(random, redirects, 8)
    rules[0]["type"] = 302
    return {
        "redirects": rules,
        "rewrites": json_rules(random, rewrites, 2),
        "headers": json_headers(random, ["/<A>/**", "**/*.html", "/<A>", "/*/<A>/", "**/[a-d]*"]),
    }


def jekyll_source(random, with_sign):
    """Files by name. `with_sign` adds a page whose URL has nothing to do with its file's name."""
    folders = ["tea", "test", "testing", "_parts", ".well-known", "vendor", "gems", "node_modules"]
    names = ["a.html", "index.html", "_b.html", "#c.html", "d.html~", "menu.pdf", "чай.html"]
    paths = {
        "/".join([*random.choices(folders, k=random.randrange(3)), random.choice(names)])
        for _ in range(80)
    }
    files = {path: path for path in ["index.html", *sorted(paths)]}
    include = random.sample(["_parts", ".well-known", "_b", "#*"], random.randrange(3))
    exclude = random.sample(["test", "tea/a", "*.pdf", "t*/a.html", "a.htm?", "/gems"], 2)
    files["_config.yml"] = json.dumps(
        {"include": include} | ({"exclude": exclude} if include else {})
    )
    if with_sign:
        signs = {
            "blog/_posts/2026-01-02-tea.md": "---\n---\n",
            "notes.txt": "---\n'permalink': /about/\n---\n",
            "About.MD": "---\npermalink: /us.html\n---\n",
        }
        files |= [random.choice(list(signs.items()))]
    return files
