"""A linter for sitemaps. These names are the whole public interface."""

from .api import check
from .config.config import Config
from .errors import CheckError
from .model.report import Finding, Report
from .version import VERSION

__version__ = VERSION
__all__ = ["CheckError", "Config", "Finding", "Report", "check"]
