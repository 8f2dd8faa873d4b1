"""The one exception of the package."""


class Error(RuntimeError):
    """A command failed, or its input could not be passed to it. The message says why."""
