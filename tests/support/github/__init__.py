"""A stateful stand-in for GitHub on loopback, beside real git repositories.

It follows GitHub's OpenAPI description and the error wording that other projects report. It has not been
compared with github.com itself.
"""

from .server import GitHub

__all__ = ["GitHub"]
