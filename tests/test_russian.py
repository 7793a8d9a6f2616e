"""Reports in Russian, and the catalogue that they come from."""

import ast
import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from multiprocessing import get_all_start_methods
from string import Formatter

import pytest
from documents import document, html, index
from translations import SOURCE

import sitemap_guard
from examples import run_example
from sitemap_guard.command.action import run_action
from sitemap_guard.report.plain_rules import in_english
from sitemap_guard.rules.catalog import RULES
from sitemap_guard.sentences import catalogue, date_in_words, say, speaking

RUSSIAN = catalogue("ru")
FRAGMENT = "В URL есть якорь (#), который роботы отбрасывают"
FRAGMENT_IN_ENGLISH = "URL has a #fragment, which crawlers drop"


def fields(sentence):
    return [(name, spec) for _, name, spec, _ in Formatter().parse(sentence) if name is not None]


def english_in(text):
    """Find the small words that an English sentence has and an id or a command does not."""
    words = "a an the is are was were has have be not of to in for and or with must would it this"
    outside_code = re.sub("`.*?`", "", text)
    return set(re.findall(r"(?<!\S)[a-z]+(?=[.,;:]?(?:\s|$))", outside_code)) & set(words.split())


def test_each_translation_has_the_values_of_its_english_text():
    def values(sentence):
        return {(name, spec) for name, spec in fields(sentence) if "|" not in spec}

    assert [text for text, russian in RUSSIAN.items() if values(text) != values(russian)] == []


def test_each_plural_has_three_forms_and_a_count():
    for text, russian in RUSSIAN.items():
        for name, spec in fields(russian):
            if "|" in spec:
                assert (spec.count("|"), name in dict(fields(text))) == (2, True), russian


def test_each_translation_keeps_the_options_and_the_code():
    def kept(sentence):
        return set(re.findall(r"`.*?`|--[a-z-]+", sentence))

    assert [text for text, russian in RUSSIAN.items() if not kept(text) <= kept(russian)] == []


def test_no_translation_is_empty_or_english():
    assert [text for text, russian in RUSSIAN.items() if not russian or english_in(russian)] == []


def test_the_owners_texts_have_one_word_for_a_sitemap():
    texts = [text for x in in_english().values() for text in (x.title, x.why, x.action)]
    assert [text for text in texts if "Sitemap" in RUSSIAN.get(text, "")] == []


def test_no_sentence_is_translated_while_a_module_loads():
    def calls(node):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "say":
            yield node.lineno
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            for child in ast.iter_child_nodes(node):
                yield from calls(child)

    paths = SOURCE.rglob("*.py")
    assert [(x.name, line) for x in paths for line in calls(ast.parse(x.read_bytes()))] == []


@pytest.mark.parametrize(
    "text",
    [
        *("0 случаев", "1 случай", "2 случая", "4 случая", "5 случаев", "11 случаев", "14 случаев"),
        *("21 случай", "22 случая", "111 случаев", "112 случаев", "1 001 случай"),
        "1 000 000 случаев",
    ],
)
def test_a_count_chooses_among_three_forms(text):
    with speaking("ru"):
        assert say("{count:,} {count:case|cases}", count=int(re.sub(r"\D", "", text))) == text


def test_numbers_and_dates_are_written_the_russian_way():
    with speaking("ru"):
        assert say("{size:,.1f} MB (limit 50 MB)", size=1234.56) == "1 234,6 МБ (лимит 50 МБ)"
        assert date_in_words(datetime(2026, 3, 4, 9, 5, tzinfo=UTC)) == "4 марта 2026 г., 09:05 UTC"
        assert say("{path}, line {line}", path="1,5.{x}", line=1234) == "1,5.{x}, строка 1234"


def test_a_sentence_that_the_catalogue_lacks_stays_english():
    with speaking("ru"):
        assert say("{count:,} {count:cup|cups}", count=1021) == "1,021 cups"


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_bad_example_differs_only_in_its_words(project, server, rule):
    russian = run_example(project, server, rule, rule.bad, "--language=ru")
    english = run_example(project, server, rule, rule.bad)
    same = [key for key in english.report["findings"][0] if key not in ("message", "help")]
    assert (russian.status, russian.each(*same)) == (english.status, english.each(*same))
    texts = {text for pair in russian.each("message", "help") for text in pair if text}
    for text in (*texts, *russian.report["not_checked"], *russian.report["notes"]):
        assert (bool(re.search("[а-я]{3}", text)), english_in(text)) == (True, set()), text
    assert not re.search("[а-я]", str(english.each("message", "help")))


def test_the_text_format(project):
    project.write(document("/чай/#1"), "language: ru\nrules: {url-unencoded: off}")
    assert project.run().out.splitlines() == [
        f"sitemap.xml:3:6: warning[url-fragment] {FRAGMENT}",
        "    указано: https://example.uz/чай/#1",
        "    нужно:   https://example.uz/чай/",
        "",
        "1 файл Sitemap, 1 URL: 0 ошибок, 1 предупреждение.",
        "Проверено страниц: 0 из 1.",
        "Не проверено:",
        "  - 1 страница. Страницы проверяются с --check-pages или --online.",
        "  - Протокол и домен в URL не проверялись. Задайте primary-mirror.",
        "  - robots.txt и расположение файла Sitemap не проверялись. Задайте site-root.",
    ]


def test_the_option_beats_the_config_and_the_locale_has_no_say(project, monkeypatch):
    monkeypatch.setenv("LC_ALL", "ru_RU.UTF-8")
    monkeypatch.setenv("LANGUAGE", "ru")
    assert project.check(document("/#a")).each("message") == [FRAGMENT_IN_ENGLISH]
    assert project.check(config="language: RU").each("message") == [FRAGMENT]
    assert project.check({}, "--language=en").each("message") == [FRAGMENT_IN_ENGLISH]


@pytest.mark.parametrize("option", ["--strict", "--list-rules"])
def test_russian_is_readable_through_a_pipe_with_a_western_encoding(project, option):
    project.write(document("/#a"), "language: ru")
    assert "якорь" in project.spawn(option, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).out


def test_an_unknown_language_is_refused(project):
    error = "sitemap-guard: --language: uz is not allowed here; use one of en, ru\n"
    assert project.run("--language=uz") == project.run("--language=uz", "--list-rules")
    assert project.run("--language=uz") == (2, "", error)


def test_the_rules_are_described_in_the_configs_language(project):
    project.write(document("/"), "language: ru")
    assert english_in(project.run("--list-rules").out) == set()
    assert english_in(project.run("--explain=page-missing").out) == set()
    rules = project.run("--format=sarif").report["runs"][0]["tool"]["driver"]["rules"]
    parts = ("shortDescription", "fullDescription", "help")
    assert english_in(" ".join(rule[part]["text"] for rule in rules for part in parts)) == set()


def test_init_records_the_language(project):
    project.write(document("/#a"))
    assert project.run("--init", "--language=ru").status == 0
    assert project.check().each("message") == [FRAGMENT]


def test_the_baseline_is_the_same_in_both_languages(project):
    project.write(document("/a b/", "/#a"))
    baselines = []
    for code in ("ru", "en"):
        project.run("--update-baseline", f"--baseline={code}.tsv", f"--language={code}")
        baselines.append(project.read(f"{code}.tsv"))
    assert baselines[0] == baselines[1]


@pytest.mark.parametrize("method", get_all_start_methods())
def test_worker_processes_speak_russian(project, method):
    files = {f"sitemap-{n}.xml": document(f"/{n}/#a") for n in range(2)}
    project.write(files | {"sitemap.xml": index(*(f"/{name}" for name in files))})
    script = f"import multiprocessing; multiprocessing.set_start_method('{method}')"
    run = project.spawn("--format=json", "--jobs=2", "--language=ru", script=script)
    assert run.each("message") == [FRAGMENT, FRAGMENT]


def test_the_clients_threads_speak_russian(project, server):
    server.routes = {"/sitemap.xml": document(f"{server.url}/", f"{server.url}/gone/"), "/": html()}
    run = project.check({}, f"{server.url}/sitemap.xml", "--online", "--language=ru")
    assert run.each("rule", "message") == [("page-status", "Сервер отвечает кодом 404")]


def test_two_checks_at_once_keep_their_languages(project, server):
    both_have_started = threading.Barrier(2, timeout=60)

    def sitemap(_handler):
        both_have_started.wait()
        return document(f"{server.url}/#a")

    def messages(code):
        config = sitemap_guard.Config(language=code)
        report = sitemap_guard.check(f"{server.url}/sitemap.xml", config)
        return [finding.message for finding in report.findings]

    server.routes = {"/sitemap.xml": sitemap}
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(messages, ["ru", "en"])) == [[FRAGMENT], [FRAGMENT_IN_ENGLISH]]


def test_the_hook_speaks_the_configs_language(project):
    project.commit(document("/#a"), "language: ru")
    assert project.check({}, "--hook", "sitemap.xml").each("message") == [FRAGMENT]


def test_the_action_writes_its_summary_and_the_html_report_in_russian(project, monkeypatch):
    project.write(document("/a b/", "/#a"))
    variables = {
        "INPUT_LANGUAGE": "ru",
        "INPUT_REPORT": "html:report.html",
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": "summary.md",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert run_action() == 1
    summary, page = project.read("summary.md").decode(), project.read("report.html").decode()
    assert "| предупреждение | 1 |" in summary
    assert '<html lang="ru">' in page
    assert "Сайт не прошёл проверку" in page
    shown = re.sub(r"(?s)<(style|script).*?</\1>|<.*?>", " ", page)
    assert english_in(summary + shown) == set()


def test_the_russian_page_shows_real_output(project, monkeypatch):
    monkeypatch.chdir(SOURCE.parent)
    page = (SOURCE.parent / "docs/ru.md").read_text("utf-8")
    [(command, output)] = re.findall(r"```console\n\$ sitemap-guard (.*?)\n(.*?)```", page, re.S)
    assert project.run(*command.split()).out == output


def test_an_english_run_loads_no_catalogue(project):
    project.write(document("/#a"))
    script = """
import sys
sys.addaudithook(lambda event, args: event == "open" and print(args[0], file=sys.stderr))
"""
    assert "ru.toml" not in project.spawn(script=script).err
    assert "ru.toml" in project.spawn("--language=ru", script=script).err
