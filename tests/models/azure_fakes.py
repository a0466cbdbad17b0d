"""Credentials for GRAPHMEM_AZURE_CREDENTIAL, so that no test runs a real credential chain."""

import base64
import functools
import json
import threading
import time
import uuid

from azure.core.credentials import AccessToken

OBJECT_ID = "an-object-id"


class Lasting:
    """Each token is an unsigned JWT that says who it is for."""

    lifetime = 3600

    def get_token(self, scope):
        now = int(time.time())
        claims = {
            "aud": scope.removesuffix("/.default"),
            "iss": "https://sts.windows.net/tenant/",
            "oid": OBJECT_ID,
            "iat": now - 60,
            "nbf": now - 60,
            "exp": now + self.lifetime,
            "jti": uuid.uuid4().hex,
        }
        parts = (json.dumps(part).encode() for part in ({"alg": "HS256", "typ": "JWT"}, claims, "unsigned"))
        token = b".".join(base64.urlsafe_b64encode(part).rstrip(b"=") for part in parts)
        return AccessToken(token.decode(), claims["exp"])


class Expiring(Lasting):
    lifetime = 60


class Fixed:
    """The same token for the same audience, so that a server can be told it beforehand."""

    get_token = staticmethod(functools.cache(Lasting().get_token))


class Failing:
    def get_token(self, scope):
        raise RuntimeError("the secret hunter2 is wrong")


class Silent:
    def get_token(self, scope):
        threading.Event().wait(5)


class Asynchronous:
    async def get_token(self, scope): ...


def audience(request):
    claims = request.headers["authorization"].split(".")[1]
    return json.loads(base64.urlsafe_b64decode(claims + "==="))["aud"]
