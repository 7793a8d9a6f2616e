"""Images, videos and news."""

import pytest
from documents import HOME, clip, document, element, entry

from examples import messages_of
from sitemap_guard.rules.catalog import CHAPTERS


def check_entry(project, *children):
    return project.check(document(entry("/a/", *children))).each("rule", "suggestion")


def test_a_video_with_everything(project):
    video = clip(
        '<video:restriction relationship="allow">UZ KZ</video:restriction>',
        '<video:platform relationship="deny">tv web</video:platform>',
        element("video:tag", "tea") * 32,
        element("video:tvshow", element("video:show_title", "Tea")),
        duration="28800",
        rating="5.0",
        view_count="0",
        live="no",
        publication_date="2025-03-04",
        uploader="a" * 255,
        description="a" * 2048,
    )
    assert check_entry(project, video, clip()) == []


@pytest.mark.parametrize(
    "video",
    [
        clip(title=None),
        clip(player_loc=None),
        clip(player_loc=f"{HOME}:443/%61/"),
        clip(description="a" * 2049),
        clip(duration="0"),
        clip(rating="5.1"),
        clip(view_count="-1"),
        clip(live="true"),
        clip(publication_date="2025-03"),
        clip(uploader="a" * 256),
        clip(colour="green"),
        clip(element("video:title", "Again")),
        clip(element("video:tag", "tea") * 34),
        clip(restriction="UZ"),
        clip('<video:restriction relationship="deny">UZ,KZ</video:restriction>'),
        clip('<video:platform relationship="deny">radio</video:platform>'),
    ],
    ids=range(16),
)
def test_one_fault_in_a_video(project, video):
    assert check_entry(project, video) == [("video-invalid", None)]


MESSAGES = {
    "image-invalid": ["<image:image> has no <image:loc>"],
    "image-too-many": ["<url> may have at most 1,000 <image:image>"],
    "video-invalid": ["<video:duration> must be a whole number of seconds from 1 to 28,800"],
    "video-title-long": ["Title has 101 characters; keep it to 100"],
    "video-expired": ["The video has expired"],
    "news-invalid": ["<news:language> must be two or three letters such as ru, or zh-cn or zh-tw"],
    "news-too-many": ["File has over 1,000 news items; split it"],
    "news-stale": ["Published over two days ago; drop its <news:news> element"],
}


@pytest.mark.parametrize("rule", CHAPTERS["Extensions"], ids=lambda rule: rule.id)
def test_the_message_of_each_bad_example(project, server, rule):
    assert messages_of(project, server, rule) == MESSAGES[rule.id]


def test_entries_with_the_same_tags_but_another_nesting_differ(project):
    loc = f"<image:loc>{HOME}/a.jpg</image:loc>"
    inside, beside = element("image:image", loc), "<image:image/>" + loc
    run = project.check(document(entry("/a/", inside), entry("/b/", beside), entry("/c/", inside)))
    assert run.findings == ["4 image-invalid", "4 image-invalid"]
