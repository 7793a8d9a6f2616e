"""A linter for sitemaps. These names are the whole public interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import CheckError
from .version import VERSION

__version__ = VERSION
__all__ = ["CheckError", "Config", "Finding", "Report", "check"]

if TYPE_CHECKING:
    from .api import check
    from .config.config import Config
    from .results import Finding, Report
else:
    _MODULES = {
        "check": ".api",
        "Config": ".config.config",
        "Finding": ".results",
        "Report": ".results",
    }

    def __getattr__(name: str) -> object:
        """Load a name at first use, so that the command can first pause the garbage collector."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_MODULES[name], __name__), name)
