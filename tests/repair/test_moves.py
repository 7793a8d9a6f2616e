"""Repairs that move a URL: several in a row, the links that follow, and a run that is killed."""

import gzip
import json
import os
import shutil
from collections import Counter
from itertools import count

import pytest
from documents import BUILT, HOME, MIRRORED, document, entry, html, index, packed, versions
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from sitemap_guard.repair import fix

SITEMAP = "public/sitemap.xml"
TEA = "/%D1%87%D0%B0%D0%B9"
ALWAYS = "trailing-slash: always\n"
GITHUB = BUILT + "host: github-pages\n"
HTTP = "http://example.uz"


def built(entries, *pages):
    return {SITEMAP: document(*entries)} | {f"public/{name}": html() for name in pages}


def repairs_of(run):
    return [each["refusal"] or each["by_rule"] for each in run.report["repairs"]]


@pytest.mark.parametrize("style", ["", ALWAYS])
@pytest.mark.parametrize("origin", [HOME, HTTP, "http://www.example.uz"])
@pytest.mark.parametrize("path", ["/чай", TEA, "/чай/"])
def test_one_run_makes_every_repair_of_a_url_and_the_diff_shows_it(project, origin, path, style):
    def site(address):
        return built([entry(address, versions(f"ru {address}"))], "чай/index.html")

    project.write(site(origin + path), GITHUB + style)
    added = [line[1:] for line in project.run("--diff").out.splitlines() if line.startswith("+<")]
    assert project.check(None, "--fix").findings == []
    assert project.read(SITEMAP).decode() == site(f"{TEA}/")[SITEMAP]
    assert added == project.read(SITEMAP).decode().splitlines()[2:3]


def test_each_repeat_of_a_url_follows_its_redirect(project):
    files = built(["/d", f"{HTTP}/d"] * 20, "d/index.html")
    run = project.check(files, "--fix", config=GITHUB)
    assert project.read(SITEMAP).decode() == document(*["/d/"] * 40)
    assert run.each("rule") == ["url-duplicate"] * 39


def test_the_encoding_is_repaired_where_the_slash_has_to_stay(project):
    robots = f"Sitemap: {HOME}/sitemap.xml\nUser-agent: *\nDisallow: /a%20b/"
    files = {"sitemap.xml": document("/a b"), "robots.txt": robots}
    run = project.check(files, "--fix", config=MIRRORED + ALWAYS + "site-root: .")
    assert (project.read().decode(), run.findings) == (document("/a%20b"), ["3 trailing-slash"])
    assert repairs_of(run) == [
        {"url-unencoded": 1},
        "repairing 1 of its values would cause robots-blocked, so those are left",
    ]


def test_a_slash_style_and_a_redirect_do_not_undo_each_other(project):
    files = built(["/a b/"], "a b.html")
    config = BUILT + ALWAYS + "host: cloudflare-pages"
    run = project.check(files, "--fix", config=config)
    assert (project.read(SITEMAP).decode(), run.each("rule")) == (
        document("/a%20b/"),
        ["page-redirect"],
    )
    assert repairs_of(run) == [
        {"url-unencoded": 1},
        "repairing 1 of its values would cause trailing-slash, so those are left",
    ]


def test_a_value_that_could_not_be_edited_is_not_claimed(project):
    run = project.check(document("/a b/", "/c <!--d-->e/"), "--fix")
    assert repairs_of(run) == [
        {"url-unencoded": 1},
        "1 of its faulty values are split by comments or the like; edit them by hand",
    ]


def test_a_finding_in_the_baseline_is_not_repaired_along_with_another(project):
    project.write(built(["/чай"], "чай/index.html"), GITHUB)
    project.run("--baseline=known.txt", "--update-baseline", "--rule=url-unencoded=off")
    run = project.check(None, "--fix", "--baseline=known.txt")
    assert (project.read(SITEMAP).decode(), repairs_of(run)) == (
        document(TEA),
        [{"url-unencoded": 1}],
    )


@pytest.mark.parametrize(
    ("host_file", "pages"),
    [
        (
            {
                "firebase.json": json.dumps(
                    {"hosting": {"public": "public", "rewrites": [{"source": "/a*", "run": {}}]}}
                )
            },
            [],
        ),
        ({"vercel.json": "{}", "middleware.js": "export default () => {}"}, ["a b/index.html"]),
    ],
    ids=["code answers", "code may answer first"],
)
def test_a_url_whose_answer_is_unknown_keeps_its_ending(project, host_file, pages):
    files = built(["/", "/a b"], "index.html", *pages) | host_file
    run = project.check(files, "--fix", config=BUILT + ALWAYS)
    assert project.read(SITEMAP).decode() == document("/", "/a%20b")
    assert repairs_of(run) == [
        {"url-unencoded": 1},
        "1 of its URLs would move, but what the host answers for them is not known",
    ]


def test_a_url_does_not_move_from_its_page_to_an_apps_shell(project):
    rewrites = [{"source": "/a", "destination": "/b.html"}, {"source": "/(.*)", "destination": "/"}]
    files = built(["/a"], "index.html", "b.html") | {
        "vercel.json": json.dumps({"rewrites": rewrites})
    }
    run = project.check(files, "--fix", config=BUILT + ALWAYS)
    assert (project.read(SITEMAP).decode(), repairs_of(run)) == (
        document("/a"),
        ["1 of its URLs would move to where the host may not serve their pages"],
    )


def test_online_a_url_moves_only_where_the_live_site_redirects(project, server):
    page = 200, {"Content-Type": "text/html"}, html()
    server.routes = {TEA: (301, {"Location": f"{TEA}/"}, ""), f"{TEA}/": page, "/a": page}
    content = document(f"{server.url}/чай", f"{server.url}/a")
    run = project.check(content, "--fix", "--online", "--primary-mirror", server.url, config=ALWAYS)
    assert project.read().decode() == document(f"{server.url}{TEA}/", f"{server.url}/a")
    assert repairs_of(run) == [
        {"page-redirect": 1, "trailing-slash": 1, "url-unencoded": 1},
        "1 of its URLs would move, but what the host answers for them is not known",
    ]


def test_the_moves_are_those_that_were_written(project, monkeypatch):
    results, repair = [], fix.repair

    def recording(*arguments):
        repaired = repair(*arguments)
        results.append(list(repaired.moves))
        return repaired._replace(moves=results[-1])

    monkeypatch.setattr(fix, "repair", recording)
    entries = [f"{HTTP}/чай", "/a b/", "/c<!--split-->d"]
    project.write(document(*entries), MIRRORED + ALWAYS)
    project.run("--diff")
    project.run("--fix")
    assert results == [[], [(f"{HTTP}/чай", f"{HOME}{TEA}/")]]


def domains(path):
    links = versions(*(f"{code} https://{code}.example.uz{path}" for code in ("ru", "uz")))
    return {
        f"{code}/sitemap.xml": document(entry(f"https://{code}.example.uz{path}", links))
        for code in ("ru", "uz")
    }


DOMAINS = ALWAYS + "overrides:\n"
for code in ("ru", "uz"):
    DOMAINS += f"- {{files: {code}/**, primary-mirror: 'https://{code}.example.uz'}}\n"


@pytest.mark.parametrize("done", [[], ["ru"], ["uz"]])
def test_links_follow_their_page_into_other_sites(project, done):
    files = domains("/d") | {x: y for x, y in domains("/d/").items() if x[:2] in done}
    assert project.check(files, "--fix", config=DOMAINS).findings == []
    assert {name: project.read(name).decode() for name in files} == domains("/d/")


def test_a_site_that_lists_the_url_itself_keeps_its_links(project):
    content = document(entry("/d", versions("ru /d")))
    config = ALWAYS + "overrides: {files: old/**, trailing-slash: never}"
    project.check({"new/sitemap.xml": content, "old/sitemap.xml": content}, "--fix", config=config)
    assert [project.read(f"{name}/sitemap.xml").decode() for name in ("new", "old")] == [
        content.replace("/d", "/d/"),
        content,
    ]


def test_a_link_catches_up_with_a_page_that_has_moved_already(project):
    files = {
        "sitemap-ru.xml": document(entry("/ru/", versions("ru /ru/", "uz /uz/"))),
        "sitemap-uz.xml": document(entry("/uz/", versions(f"ru {HTTP}/ru", "uz /uz/"))),
    }
    assert project.check(files, config=MIRRORED).findings == ["sitemap-ru.xml:3 hreflang-no-return"]
    assert project.check(None, "--fix").findings == []


def one_of(*choices):
    return st.sampled_from(choices)


MIRROR = "https://xn--e1afmkfd.xn--p1ai"
ORIGINS = one_of(MIRROR, MIRROR, "https://пример.рф", "http://www.пример.рф", "http" + MIRROR[5:])
ENDINGS = one_of("", "/", "/", ".html", "/index.html")
PAGE_FILES = st.sets(one_of("/index.html", ".html"))
HOSTS = one_of("auto", "github-pages", "netlify", "cloudflare-pages", "firebase")
STYLES = one_of("consistent", "always", "never")
NAMES = ["a", "ч", "b c"]
LANGUAGES = ["ru", "uz", "kk"]


def config_for(host, style, checks_pages):
    return (
        f"primary-mirror: {MIRROR}\nsite-root: public\ncheck-pages: {checks_pages}\n"
        f"host: {host}\ntrailing-slash: {style}\n"
    )


def start_over(project, files, config):
    shutil.rmtree("public", ignore_errors=True)
    project.write({f"public/{name}": content for name, content in files.items()}, config)


def sitemaps(project):
    paths = sorted(project.path.glob("public/sitemap*"))
    return {
        x.name: (gzip.decompress if x.suffix == ".gz" else bytes)(x.read_bytes()) for x in paths
    }


def errors(run):
    return Counter(x[1:] for x in run.each("level", "path", "line", "rule") if x[0] == "error")


ADDRESSES = st.builds("{}/{}{}".format, ORIGINS, one_of(*NAMES), ENDINGS)
ENTRIES = st.builds(
    lambda address, others, to_itself: entry(
        address,
        versions(*map(" ".join, zip(LANGUAGES, [address] * to_itself + others, strict=False))),
    ),
    ADDRESSES,
    st.lists(ADDRESSES, max_size=2),
    one_of(True, True, False),
)


def test_one_run_is_enough_and_adds_no_error(project):
    @settings(max_examples=50, phases=[Phase.generate])  # Shrinking would take minutes.
    @given(
        st.lists(st.lists(ENTRIES, min_size=1, max_size=3), min_size=1, max_size=2),
        st.fixed_dictionaries(dict.fromkeys(NAMES, PAGE_FILES)),
        st.builds(config_for, HOSTS, STYLES, one_of("true", "true", "false")),
    )
    def holds(entries, pages, config):
        files = {f"sitemap-{n}.xml": document(*each) for n, each in enumerate(entries)}
        files |= {name + ending: html() for name in pages for ending in pages[name]}
        start_over(project, files, config)
        before, shown = project.check(), project.check(None, "--diff")
        after = project.check(None, "--fix")
        repaired = sitemaps(project)
        assert not errors(after) - errors(before)
        assert shown.report["repairs"] == after.report["repairs"]
        gone = Counter(before.each("path", "line", "found", "rule"))
        gone -= Counter(after.each("path", "line", "found", "rule"))
        gone_by_rule = Counter((path, rule) for path, _, _, rule in gone.elements())
        for each in after.report["repairs"]:
            assert all(n <= gone_by_rule[each["path"], x] for x, n in each["by_rule"].items())
        project.run("--fix")
        assert sitemaps(project) == repaired

    holds()


class Killed(BaseException):
    pass


def kill_at(number, monkeypatch):
    """From that rename on, none takes place, not even one that would put a file back."""
    calls, rename = count(), os.replace

    def replace(draft, path):
        if next(calls) >= number:
            raise Killed
        rename(draft, path)

    monkeypatch.setattr(os, "replace", replace)


def test_a_further_run_finishes_after_a_kill_at_any_rename(project, monkeypatch):
    @settings(max_examples=25)
    @given(
        st.lists(st.tuples(ORIGINS, one_of("", "/"), st.booleans()), min_size=2, max_size=3),
        st.builds(
            config_for, st.just("github-pages"), one_of("consistent", "always"), st.just("true")
        ),
        st.booleans(),
        st.booleans(),
    )
    def holds(languages, config, has_index, are_named):
        addresses = {
            code: f"{origin}/{code}{ending}"
            for code, (origin, ending, _) in zip(LANGUAGES, languages, strict=False)
        }
        links = versions(*map(" ".join, addresses.items()))
        files = {f"sitemap-{x}.xml": document(entry(addresses[x], links)) for x in addresses}
        twins = {x + ".gz": packed(files[x]) for x, y in zip(files, languages, strict=True) if y[2]}
        if has_index:
            files["sitemap.xml"] = index(*(f"{languages[0][0]}/{name}" for name in files))
        named = [f"public/{name}" for name in files if are_named]
        files |= twins | {f"{code}/index.html": html() for code in addresses}
        start_over(project, files, config)
        assert not errors(project.check(None, "--fix", *named))
        finished = sitemaps(project)
        for number in count():
            start_over(project, files, config)
            with monkeypatch.context() as patch:
                kill_at(number, patch)
                try:
                    project.run("--fix", *named)
                    return
                except Killed:
                    pass
            project.run("--fix", *named)
            assert sitemaps(project) == finished

    holds()
