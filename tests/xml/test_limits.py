"""Input past a limit is refused in bounded memory, and what was found before it is kept."""

import gzip
import sys

import pytest
from documents import HOME, document, element, entry

MIB = 1 << 20
START = document(entry("/a/", element("priority", "x"))).removesuffix("</urlset>\n")
BOUNDED = "import resource; resource.setrlimit(resource.RLIMIT_AS, (300 << 20,) * 2)"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")


def rules_for(project, *arguments):
    run = project.spawn("--format=json", "--max-per-rule=1", *arguments, script=BOUNDED)
    assert (run.status, run.err) == (1, "")
    assert "Memory" not in run.out
    return sorted(run.each("rule"))


ENDLESS = {
    "comment": lambda: "<!--" + "x<y" * 7 * MIB,
    "CDATA": lambda: "<url><loc><![CDATA[" + "x" * 20 * MIB,
    "value": lambda: "<url><loc>" + "x" * 20 * MIB,
    "attribute": lambda: '<url a="' + "x" * 20 * MIB,
    "white space": lambda: " " * 20 * MIB,
    "two values": lambda: "<url>" + element("a", "x" * 5 * MIB) * 2 + "</url></urlset>",
    "elements": lambda: "<url>" + "<a/>" * 2 * MIB,
    "just too many elements": lambda: "<url>" + "<a/>" * 50_000 + "</url></urlset>",
    "open nesting": lambda: "<a>" * 2 * MIB,
    "short open nesting": lambda: "<a>" * 40,
    "closed nesting": lambda: "<a>" * 32 + "</a>" * 32 + "</urlset>",
    "ampersands": lambda: "<url><loc>" + "&" * 4 * MIB,
}


@pytest.mark.parametrize("rest", ENDLESS.values(), ids=ENDLESS)
def test_one_endless_thing(project, rest):
    project.write(START + rest())
    assert rules_for(project) == ["input-limit", "priority-invalid"]


@pytest.mark.parametrize("blank", ["\n", "\r\n", "\n \t"])
@pytest.mark.parametrize(
    ("end", "findings"), [("</urlset>@", []), ("@</urlset>", []), ("@", ["xml-syntax"])]
)
def test_a_million_blank_lines(project, blank, end, findings):
    """Searching them from each line's start would pass the test's time limit."""
    start = document(*(f"/p{n}/" for n in range(3000))).removesuffix("</urlset>\n")
    assert project.check(start + end.replace("@", blank * MIB)).each("rule") == findings


def test_the_deepest_nesting_that_is_allowed(project):
    nested = '<a xmlns="urn:a">' * 30 + "</a>" * 30
    assert project.check(document(entry("/a/", nested))).findings == []


def test_gzip_that_unpacks_to_gigabytes(project):
    member = gzip.compress((entry("/a/") + " " * 500).encode() * 20_000)
    project.write({"sitemap.xml.gz": gzip.compress(START.encode()) + member * 300})
    assert rules_for(project, "--rule=url-duplicate=off") == [
        "file-too-large",
        "input-limit",
        "priority-invalid",
        "too-many-entries",
    ]


def test_a_file_over_a_gibibyte_is_not_read(project):
    with open("sitemap.xml", "w") as file:
        file.write(START)
        file.truncate(1024 * MIB + 1)
    assert rules_for(project) == ["file-too-large", "input-limit"]


def test_surplus_entries_are_checked_but_not_compared(project):
    run = project.check(document(*(f"/{n}p/" for n in range(50_000)), "/0p/", "/a b/"))
    assert run.findings == ["50003 too-many-entries", "50004 url-unencoded"]
    assert "50,002" in run.each("message")[0]
    assert run.report["not_checked"][1] == (
        "Duplicates and language versions were not checked past the 50,000th entry of sitemap.xml."
    )


def test_but_they_are_checked_for_their_location(project):
    content = document(*(f"/shop/{n}p/" for n in range(51_500)), "/blog/")
    run = project.check(content, "--primary-mirror", f"{HOME}/shop/")
    assert run.findings == ["50003 too-many-entries", "51503 url-out-of-scope"]
