"""Which hosts the evidence allows, and files that cannot be read."""

import pytest
from repository import MIRROR, Repository

from sitemap_guard.project.assignments import HOST_FILE_BYTES

WORKFLOW = ".github/workflows/deploy.yml"
UPLOAD, WRANGLER = "uses: actions/upload-pages-artifact@v3", "uses: cloudflare/wrangler-action@v3"


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "repository")


def workflow(*steps):
    return {WORKFLOW: "jobs:\n  deploy:\n    steps:\n" + "".join(f"    - {s}\n" for s in steps)}


@pytest.mark.parametrize(
    "files",
    [
        {"public/.nojekyll": ""},
        {"CNAME": "example.uz", "_redirects": "/a /b"},
        {"public/CNAME": "\n"},
        {"public/CNAME": "tea.surge.sh"},
        {"public/.htaccess": "AddDefaultCharset utf-8"},
        {"netlify.toml": '[build]\npublish = "docs"'},
        {"netlify.toml": '[build]\nbase = "docs"'},
        {"docs/vercel.json": {}},
        {"vercel.json": {"outputDirectory": "docs"}},
        {"firebase.json": {"firestore": {}}},
        {"wrangler.toml": 'main = "api.js"'},
        {"public/_redirects": "/a /b", ".gitlab-ci.yml": "pages:\n  script: make"},
        workflow("uses: actions/upload-pages-artifact@v3", "uses: actions/deploy-pages@v4"),
        workflow("run: wrangler pages deploy docs"),
        workflow("run: make # uses: actions/deploy-pages@v4"),
        workflow("uses: actions/deploy-pages@v4"),
        workflow("""run: git commit -m "gh-pages deploy $SHA; vercel --prod" """),
        workflow("run: echo npx wrangler pages deploy public"),
        workflow('run: "make\\n# wrangler pages deploy public"'),
        workflow("run: wrangler pages deploy $FOLDER"),
        workflow("run: wrangler pages deploy"),
        workflow("run: cd admin && wrangler pages deploy public"),
        workflow("{run: wrangler pages deploy public, working-directory: admin}"),
        workflow("{run: vercel --prod, working-directory: admin}"),
        workflow("run: vercel deploy --prod --cwd admin"),
        workflow("run: vercel deploy admin --prod"),
        workflow("run: vercel build --prod"),
        workflow("run: netlify deploy --dir=public"),
        workflow("run: netlify deploy --prod") | {"netlify.toml": 'build.publish = "docs"'},
        workflow("{uses: a/b@v3, with: {command: pages deploy public}}"),
        workflow("{uses: peaceiris/actions-gh-pages@v4, with: {publish_dir: '${{ inputs.a }}'}}"),
        workflow(f"{{{WRANGLER}, with: {{command: pages deploy public, workingDirectory: a}}}}"),
        {
            WORKFLOW: "defaults: {run: {working-directory: admin}}\n"
            + workflow("run: vercel --prod")[WORKFLOW]
        },
        {WORKFLOW: "pages: ["},
        {WORKFLOW: "jobs: {a: {if: false, steps: [uses: peaceiris/actions-gh-pages@v4]}}"},
        workflow("{run: vercel --prod, if: '${{ false }}'}"),
        workflow("{run: vercel --prod, if: github.event_name == 'pull_request'}"),
        workflow("{uses: peaceiris/actions-gh-pages@v4, with: {destination_dir: pr-preview/7}}"),
        workflow("run: wrangler pages deploy public --branch preview"),
        workflow("{uses: cloudflare/pages-action@v1, with: {directory: public, branch: dev}}"),
        workflow("{uses: actions/checkout@v4, with: {repository: a/b}}", "run: vercel --prod"),
        workflow('run: "cat <<EOF\\nnetlify deploy --prod --dir public\\nEOF"'),
    ],
)
def test_no_evidence_for_this_site(repo, files):
    repo.write(files, "index.html")
    assert repo.hosts() == {}


@pytest.mark.parametrize(
    ("host", "files"),
    [
        ("github-pages", {"public/CNAME": "\ufeffhttps://Example.uz/\r\n"}),
        (
            "github-pages",
            {
                WORKFLOW: "env: {HERE: .}\n"
                + workflow(f"{{{UPLOAD}, with: {{path: '${{{{ env.HERE }}}}/public'}}}}")[WORKFLOW]
            },
        ),
        ("github-pages", workflow("run: uv run mkdocs gh-deploy --force -d public")),
        ("cloudflare-pages", workflow("run: cd public; A=1 npx -y wrangler@4 pages deploy '.'")),
        ("github-pages", workflow("uses: peaceiris/actions-gh-pages@v4")),
        (
            "github-pages",
            workflow("{uses: actions/upload-pages-artifact@v3, with: {path: ./public/}}"),
        ),
        ("cloudflare-pages", workflow("run: wrangler pages deploy public --branch=main")),
        ("vercel", workflow('run: "cat <<EOF >a\\ntea\\nEOF\\nvercel --prod"')),
        ("vercel", workflow('run: "cat <<A' + "\\n" * 500_000 + 'tea\\nA\\nvercel --prod"')),
        ("vercel", workflow("{run: vercel --prod, if: github.event_name != 'pull_request'}")),
        ("netlify", {"netlify.toml": ""}),
        ("netlify", {"netlify.toml": '\ufeff[build]\r\npublish = "/public/"\r\n'}),
        ("netlify", {"netlify.toml": 'build.publish = "a"\ncontext.production.publish = "public"'}),
        ("netlify", {".netlify/state.json": "{}"}),
        ("netlify", workflow("run: npx netlify-cli deploy --prod --dir=public")),
        ("cloudflare-pages", {"wrangler.toml": 'pages_build_output_dir = "./public"'}),
        ("cloudflare-pages", workflow(f"{{{WRANGLER}, with: {{command: pages deploy public}}}}")),
        ("cloudflare-workers", {"wrangler.jsonc": '{//\n"assets": {"directory": "public",},}'}),
        ("vercel", {"vercel.json": '\ufeff{"outputDirectory": "public"}'}),
        ("vercel", {"public/vercel.toml": "cleanUrls = true"}),
        (
            "vercel",
            workflow("run: URL=$(vercel deploy --prebuilt --prod --token=${{ secrets.A }})"),
        ),
        ("firebase", {"firebase.json": {"hosting": [{"public": "docs"}, {"public": "public"}]}}),
        ("plain", {"public/.htaccess": "Options +MultiViews"}),
    ],
)
def test_one_file_is_evidence(repo, host, files):
    repo.write(files, "index.html")
    assert repo.hosts() == {host: [name.removeprefix("public/") for name in files]}


@pytest.mark.parametrize(
    ("mirror", "hosts"),
    [
        ("https://tea.github.io/shop/", ["github-pages"]),
        ("https://tea.netlify.app", ["netlify"]),
        ("https://tea.pages.dev", ["cloudflare-pages"]),
        ("https://tea.me.workers.dev", ["cloudflare-workers"]),
        ("https://tea.vercel.app", ["vercel"]),
        ("https://tea.web.app", ["firebase"]),
        ("https://teaweb.app", []),
    ],
)
def test_the_mirror_is_evidence(repo, mirror, hosts):
    assert repo.hosts(mirror=mirror) == {host: [] for host in hosts}


def test_shared_files_allow_both_readers_until_one_is_known(repo):
    repo.write({"public/_headers": "", "public/CNAME": "example.uz"})
    both = {"netlify": ["_headers"], "cloudflare-pages": ["_headers"]}
    assert repo.hosts() == {"github-pages": ["CNAME"], **both}
    repo.write({"netlify.toml": ""})
    assert repo.hosts() == {"github-pages": ["CNAME"], "netlify": ["netlify.toml"]}


def test_the_setting_beats_the_evidence(repo):
    repo.write({"netlify.toml": "", "vercel.json": {}})
    assert repo.hosts(host="vercel") == {"vercel": ["vercel.json"]}
    assert repo.hosts(host="plain") == {"plain": []}
    assert repo.hosts(host="other") == {}


def test_each_site_has_its_own_host(repo):
    repo.write(
        {
            "netlify.toml": '[build]\nbase = "shop"\npublish = "dist"',
            "blog/vercel.json": {},
            "apps/help/netlify.toml": '[build]\npublish = "apps/help/out"',
        }
    )
    assert repo.hosts(root="shop/dist") == {"netlify": ["netlify.toml"]}
    assert repo.hosts(root="blog/public") == {"vercel": ["blog/vercel.json"]}
    assert repo.hosts(root="apps/help/out") == {"netlify": ["apps/help/netlify.toml"]}


def test_a_workflow_that_changed_is_read_again(repo):
    repo.write(workflow("run: vercel --prod"))
    assert list(repo.hosts()) == ["vercel"]
    repo.write(workflow("run: netlify deploy --prod"))
    assert list(repo.hosts()) == ["netlify"]


def test_firebase_sites_that_share_a_folder(repo):
    sites = [{"site": "tea", "public": "public", "cleanUrls": True}, {"public": "public"}]
    repo.write({"firebase.json": {"hosting": sites}}, "a.html")
    assert repo.answers("/a", mirror="https://tea.web.app") == ["a.html"]
    assert repo.answers("/a /b") == ["a.html?", "unknown@firebase.json:1"]
    rules = '{"public": "public", "redirects": [{"source": "/a", "destination": "/b"}]}'
    repo.write({"firebase.json": f'{{"hosting": [{rules},\n{rules}]}}'})
    assert repo.answers("/a") == ["301 /b@firebase.json:1"]


@pytest.mark.parametrize(
    ("name", "content", "line", "problem"),
    [
        ("vercel.json", '{"cleanUrls": true,\n"redirects": [}', 2, "its syntax is not valid"),
        ("vercel.json", "{\n// not allowed here\n}", 2, "its syntax is not valid"),
        ("vercel.json", "{}".encode("utf-16"), 1, "it is saved as UTF-16, not UTF-8"),
        ("public/_redirects", "/ /a".encode("utf-16"), 1, "it is saved as UTF-16, not UTF-8"),
        ("public/_headers", "/*\r  X-Robots-Tag: none\r", 1, "its lines end in CR, not LF or CRLF"),
        ("vercel.json", "[" * 100_000, 1, "it is nested too deeply"),
        ("firebase.json", '{"a":' * 300 + "1" + "}" * 300, 1, "it is nested too deeply"),
        ("netlify.toml", "a.'b' . " * 100_000 + "c = 1", 1, "it is nested too deeply"),
        ("vercel.json", "[]", 1, "it holds no settings"),
        ("vercel.json", '{\n"cleanUrls": "yes"}', 2, "cleanUrls has the wrong type"),
        ("vercel.json", '{"redirects": ["/a"]}', 1, "redirects has the wrong type"),
        ("netlify.toml", "[build]\npublish = public\n", 2, "its syntax is not valid"),
        ("wrangler.toml", 'assets.html_handling = "x"', 1, "html_handling has an unknown value"),
        ("public/_redirects", "#" * (HOST_FILE_BYTES + 1), 1, "it is over 4 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unreadable_file_is_the_reason(repo, name, content, line, problem):
    repo.write({name: content}, "index.html")
    assert repo.answers("/") == ["index.html?"]
    answer = repo.predictor().get("https://example.uz/gone")
    assert answer.not_checked == f"The file cannot be read: {problem}."
    assert answer.cause == (str(repo.path / name), line)


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        ("status = 0x" + "f" * 5000, "index.html"),
        ("""'a\\d"' = 1""", "301 /b@netlify.toml:2"),
        ('a = "' + "a." * 100 + '"', "301 /b@netlify.toml:2"),
    ],
    ids=["huge number", "literal key", "dots in a value"],
)
def test_unusual_toml_is_read(repo, line, answer):
    rule = f"[[redirects]]\nfrom = '/'\nto = '/b'\nforce = true\n{line}"
    repo.write({"netlify.toml": rule}, "index.html")
    assert repo.answers("/") == [answer]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_line_end_ends_a_comment(repo, end):
    repo.write({"wrangler.jsonc": "// a" + end + '{"assets": {}}'}, "index.html")
    assert repo.answers("/") == ["index.html"]


def test_nothing_outside_the_repository_is_read(repo):
    repo.write({"../netlify.toml": "", "../rules": "/ /secret 301!"}, "index.html")
    assert repo.hosts() == {}
    (repo.path / "public/_redirects").symlink_to(repo.path.parent / "rules")
    assert repo.answers("/ /a") == ["index.html?", "unknown@_redirects:1"]


def test_a_script_that_aliases_repeat_is_got_through(repo):
    """Were it searched once for each step, this test would seem to hang."""
    script = "a " * 200_000 + "; vercel --prod"
    steps = "    - run: *script\n" * 5000
    repo.write({WORKFLOW: f"env: &script {script}\njobs:\n  a:\n    steps:\n{steps}"}, "index.html")
    assert repo.hosts() == {"vercel": [WORKFLOW]}


VITE = {"vite.config.js": "export default {}"}


def publishing(folder):
    """Each host's way to publish a folder, and to redirect /old."""
    rule = {"source": "/old", "destination": "/new"}
    hosting = {"public": folder, "redirects": [rule]}
    shared = {"public/_redirects": "/old /new 301"}
    forced = '[[redirects]]\nfrom = "/old"\nto = "/new"\nforce = true'
    return {
        "netlify": {"netlify.toml": f'build.publish = "{folder}"\n{forced}'},
        "cloudflare-pages": {"wrangler.json": {"pages_build_output_dir": folder}} | shared,
        "cloudflare-workers": {"wrangler.json": {"assets": {"directory": folder}}} | shared,
        "vercel": {"vercel.json": {"outputDirectory": folder, "redirects": [rule]}},
        "firebase": {"firebase.json": {"hosting": hosting}},
    }


@pytest.mark.parametrize("host", publishing(""))
@pytest.mark.parametrize(
    ("project", "folder"),
    [
        (VITE, "dist"),
        ({"vite.config.ts": "export default {build: {outDir: './www'}}"}, "www"),
        ({"package.json": '{"dependencies": {"@angular/cli": "19"}}'}, "dist/tea/browser"),
        ({"astro.config.mjs": "export default {outDir: 'www'}"}, "www"),
    ],
)
def test_forced_rules_govern_a_folder_that_the_build_copies(repo, host, project, folder):
    repo.write(project | publishing(folder)[host], "robots.txt")
    assert list(repo.hosts()) == [host]
    for pages in (False, True):
        assert repo.predictor(pages=pages).get(f"{MIRROR}/old").location == f"{MIRROR}/new"


@pytest.mark.parametrize("folder", ["storybook-static", "apps/admin/dist"])
@pytest.mark.parametrize("project", [VITE, {"astro.config.mjs": ""}])
def test_but_not_if_they_are_for_another_folder(repo, project, folder):
    repo.write(project | publishing(folder)["netlify"], "robots.txt")
    assert repo.hosts() == {}


def test_the_build_may_make_a_page_that_the_copied_folder_lacks(repo):
    rules = {
        "public/_redirects": "/shop /a.html 301\n/* /index.html 200",
        "public/_headers": "/thanks\n X-Robots-Tag: none",
    }
    repo.write(VITE | rules | publishing("dist")["netlify"], "a.html")
    assert repo.answers("/ /shop /a.html /thanks") == [
        "unknown",
        "unknown",
        "a.html",
        "- [none@_headers:2]",
    ]
