"""From a URL to an answer. It knows no `RobotsFile`."""
