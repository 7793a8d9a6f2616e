"""The recipe in docs/apache.md, run as it is printed. Needs root, `nginx`, `unshare` and `ip`."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from documents import BUILT, CONFIG, HOME, document, html

MANUAL = (Path(__file__).parents[2] / "docs/apache.md").read_text("utf-8")
SITE_RULES = """
location = /old { return 301 /tea; }
location = /hidden { add_header X-Robots-Tag noindex; try_files /tea.html =404; }
location / { try_files $uri $uri.html $uri/ =404; }
"""


def test_the_recipe_checks_what_the_real_nginx_answers():
    blocks = dict(re.findall(r"(?s)```(\w+)\n(.*?)```", MANUAL.partition("\n## nginx")[2]))
    files = {
        CONFIG: BUILT,
        "nginx/check.conf": blocks["nginx"],
        "nginx/site.conf": SITE_RULES,
        "public/index.html": html(),
        "public/tea.html": html(),
        "public/robots.txt": f"Sitemap: {HOME}/sitemap.xml",
        "public/sitemap.xml": document("/", "/tea", "/old", "/hidden", "/gone"),
    }
    # nginx's workers cannot read pytest's own temporary folder.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        for name, content in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(content, "utf-8")
        search = f"{Path(sys.executable).parent}:{os.environ['PATH']}:/usr/sbin"
        done = subprocess.run(
            ["unshare", "-n", "sh", "-ec", "ip link set lo up\n" + blocks["sh"]],
            cwd=folder,
            env={"PATH": search, "PYTHONPATH": os.environ.get("PYTHONPATH", "")},
            capture_output=True,
            encoding="utf-8",
        )
    findings = re.findall(r"(?m)^public/sitemap.xml:(\d+):\d+: \w+\[(.*?)]", done.stdout)
    assert findings == [("5", "page-redirect"), ("6", "page-noindex"), ("7", "page-status")], done
    assert "Pages: 5 of 5 checked." in done.stdout
    assert done.returncode == 1
