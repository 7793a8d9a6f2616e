from sitemap_guard.pages import folder


def test_listings_are_kept_within_a_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "_MOST_NAMES", 6000)
    pages = [tmp_path / str(n) / "index.html" for n in range(200)]
    for page in pages:
        page.parent.mkdir()
        page.touch()
    site = folder.Folder(str(tmp_path))
    assert [site.page(f"{n}/") for n in range(200)] == list(map(str, pages))
    for page in pages:
        page.unlink()
    assert [site.page(f"{n}/") for n in range(100, 200)] == list(map(str, pages[100:]))
    assert site.page("0/") is None
