"""Which URLs are one page."""

import pytest

from sitemap_guard import url

TEA = "https://example.uz/tea"


@pytest.mark.parametrize("ending", ["", "/", "/index.html", "/index.htm", "/index.php"])
def test_every_spelling_of_a_folder_is_one_page(ending):
    address = f"{TEA}{ending}?page=2"
    assert url.without_index(address) == url.without_ending(address) == f"{TEA}?page=2"


@pytest.mark.parametrize("ending", [".html", ".html/", "/index", "/index.html/"])
def test_only_some_hosts_serve_a_page_under_these_endings(ending):
    assert url.without_ending(TEA + ending) == TEA != url.without_index(TEA + ending)


@pytest.mark.parametrize("ending", [".php", "/reindex.php", "/index.pdf"])
def test_another_file_is_another_page(ending):
    assert url.without_ending(TEA + ending) == TEA + ending
