"""Who is calling: personal tokens, the App's JWT and the installation tokens it buys."""

import base64
import secrets
import time
from datetime import UTC, datetime, timedelta
from functools import cache
from urllib.parse import unquote

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from . import bodies
from .routing import ApiError, not_found, route
from .wire import json_response

APP_ID = 4242
APP_SLUG = "govbot-app"
INSTALLATION_ID = 77
PERMISSIONS = {
    "actions": "read",
    "contents": "write",
    "issues": "write",
    "metadata": "read",
    "pull_requests": "write",
}


@cache
def app_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def app_pem():
    pem, layout = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
    return app_key().private_bytes(pem, layout, serialization.NoEncryption()).decode()


def identify(hub, request):
    """The caller's account, or None when no credentials were sent."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if not scheme:
        return None
    if scheme.lower() == "basic":
        token = base64.b64decode(token).decode().partition(":")[2]
    if token not in hub.tokens:
        raise ApiError(401, "Bad credentials")
    return hub.tokens[token]


def verify_app(hub, request):
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    try:
        claims = jwt.decode(
            token,
            jwt.Key.load(app_key().public_key(), "RS256"),
            algorithms=["RS256"],
            options={"require": ["exp", "iat", "iss"]},
        )
    except jwt.PyJWTError:
        raise ApiError(401, "A JSON web token could not be decoded") from None
    if str(claims["iss"]) != str(APP_ID):
        raise ApiError(401, "Integration not found")
    if claims["exp"] > time.time() + 600:
        raise ApiError(401, "'Expiration time' claim ('exp') is too far in the future")
    return hub.accounts[f"{APP_SLUG}[bot]"]


@route("GET", "/user")
def get_user(call):
    if call.user is None:
        raise ApiError(401, "Requires authentication")
    if call.user.type == "Bot":
        raise ApiError(403, "Resource not accessible by integration")
    return bodies.account(call.user)


@route("POST", "/graphql")
def ask_graphql(call):
    assert call.required("query").split() == ["{", "viewer", "{", "login", "}", "}"], (
        "only this query is known"
    )
    return json_response(200, {"data": {"viewer": {"login": call.user.login}}})


@route("GET", "/users/{login}")
def get_account(call, login):
    if account := call.hub.accounts.get(unquote(login)):
        return bodies.account(account)
    raise not_found()


@route("GET", "/app", app=True)
def get_app(call):
    return {"id": APP_ID, "slug": APP_SLUG, "name": APP_SLUG, "permissions": PERMISSIONS}


@route("GET", "/repos/{repo}/installation", app=True)
def get_repo_installation(call):
    return get_org_installation(call, call.repo.owner.login)


@route("GET", "/orgs/{org}/installation", app=True)
def get_org_installation(call, org):
    return {
        "id": INSTALLATION_ID,
        "app_id": APP_ID,
        "app_slug": APP_SLUG,
        "account": bodies.account(organisation(call.hub, org)),
        "target_type": "Organization",
        "permissions": PERMISSIONS,
        "access_tokens_url": f"{call.hub.api_url}/app/installations/{INSTALLATION_ID}/access_tokens",
    }


@route("POST", "/app/installations/{id}/access_tokens", app=True)
def create_installation_token(call, id):
    if int(id) != INSTALLATION_ID:
        raise not_found()
    token = f"ghs_{secrets.token_hex(60)}"  # longer than the old 40 characters, as GitHub's now are
    call.hub.tokens[token] = call.user
    return {
        "token": token,
        "expires_at": bodies.stamp(datetime.now(UTC) + timedelta(hours=1)),  # clients use the real time
        "permissions": call.data.get("permissions") or PERMISSIONS,
        "repository_selection": "all",
    }


def organisation(hub, login):
    account = hub.accounts.get(login.lower())
    if account is None or account.type != "Organization":
        raise not_found()
    return account
