"""The hourly rate limit."""

import time
from dataclasses import dataclass
from datetime import datetime

from .routing import ApiError


@dataclass
class Budget:
    limit: int
    remaining: int
    ends: datetime
    seconds_left: int = 3600

    def headers(self):
        return {
            "X-RateLimit-Limit": self.limit,
            "X-RateLimit-Remaining": self.remaining,
            "X-RateLimit-Used": self.limit - self.remaining,
            # Clients compare this with the real time, whatever the stand-in's clock says.
            "X-RateLimit-Reset": int(time.time()) + self.seconds_left,
            "X-RateLimit-Resource": "core",
        }

    def refusal(self):
        headers = self.headers() | {"X-RateLimit-Remaining": 0, "X-RateLimit-Used": self.limit}
        return ApiError(403, "API rate limit exceeded for this account.", headers=headers).response


def secondary_refusal():
    message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
    return ApiError(403, message, headers={"Retry-After": 60}).response
