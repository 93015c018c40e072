"""robots.txt for Scrapy: `Addon` for the full middleware, or `RobotParser` under Scrapy's own."""

from .._extras import require

require("scrapy", "scrapy")

from .addon import Addon  # noqa: E402
from .middleware import RobotsMiddleware  # noqa: E402
from .parser import RobotParser  # noqa: E402
from .report import Forbidden, url_blocked  # noqa: E402

__all__ = ["Addon", "Forbidden", "RobotParser", "RobotsMiddleware", "url_blocked"]
