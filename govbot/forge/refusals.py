"""The setting that changes each of the API's refusals."""

import re
from collections.abc import Mapping

LET_ACTIONS_OPEN_PULLS = (
    'Under Settings, Actions, General, turn on "Allow GitHub Actions to create and approve pull requests".'
)
# By what was asked, for a forge that does not say which permission it wanted.
_PERMISSIONS = {"actions/": "actions: read", "pull": "pull-requests: write", "git/": "contents: write"}


def fix_for(status: int, text: str, headers: Mapping[str, str], what: str) -> str:
    if "not permitted to create or approve" in text:
        return LET_ACTIONS_OPEN_PULLS
    if status == 401:
        return "The token is wrong or has expired. Check GOVBOT_TOKEN, or the App's id and key."
    if status == 403 and "archived" not in text:
        usual = next((one for sign, one in _PERMISSIONS.items() if sign in what), "issues: write")
        named = re.match(r"(\w+)=(\w+)", headers.get("x-accepted-github-permissions", ""))
        permission = f"{named[1].replace('_', '-')}: {named[2]}" if named else usual
        return f"Give the token the permission `{permission}`. In a workflow, add that under `permissions`."
    return ""
